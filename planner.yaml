# yaml-language-server: $schema=schema/settings.schema.json
storage:
  url: .store
  write_strategy: skip
