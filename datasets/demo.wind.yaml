# yaml-language-server: $schema=../schema/manifest.schema.json
id: b3a43670-f0c2-41b5-b26d-6779d905fcf1
name: Wind profiles (synthetic)
description: Made-up hourly wind speed at eight heights, from a campaign that has ended.
dataLocations:
  - {kind: File, location: examples/data/wind}

instances:
  - rev_or_branch: main
    start: 2024-06-01
    end: 2024-06-03
    default: true
    reader: {format: netcdf, files: "*.nc"}
    cadence: 1h
    attrs: {title: Synthetic wind profiles}
