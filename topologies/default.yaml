# For receivers and vehicles alike: every detector runs, with its defaults.
# docs/reference.md has every key.
fixed: false
