# For receivers and vehicles alike: every detector runs, with its defaults.
# docs/reference.md has the keys, and `fixwatch settings` lists the parameters.
fixed: false
