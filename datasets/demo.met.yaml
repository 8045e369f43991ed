# yaml-language-server: $schema=../schema/manifest.schema.json
id: 3234117b-bc3b-4ff4-a5a5-9bd782af42c7
name: Surface meteorology (synthetic)
description: Made-up temperature and humidity for three days, with a day missing between them.
dataLocations:
  - {kind: File, location: examples/data/met}

instances:
  - rev_or_branch: main
    start: 2024-06-01
    default: true
    reader: {format: netcdf, files: "*.nc", static: [altitude]}
    cadence: 10min
