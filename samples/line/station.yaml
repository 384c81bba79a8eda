# The station of the simulated line. `run` adds the folders and ports.
name: simulated-line

watch:
  remove: true

modbus:
  port: 5020
  timeout_seconds: 3
