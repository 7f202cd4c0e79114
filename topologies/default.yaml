# Every detector with its defaults, for receivers and vehicles alike.
fixed: false
