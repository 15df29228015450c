# Kept up to date by Backflow. Remove this line to edit the file yourself.
creation_rules:
- path_regex: "\\.ya?ml$"
  encrypted_regex: "^(data|stringData)$"
  mac_only_encrypted: true
  age: age1hgsx95ye3hs286zm8a7yc58su7rcsuzchxwxnp075w970v66uuzqsk4334
