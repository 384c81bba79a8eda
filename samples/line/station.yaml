# The station of the simulated line. `run` adds the folders and ports.
name: simulated-line

watch:
  remove: true

queue:
  # The simulated camera shows the same few images again and again, as only a frozen one would.
  recent_frames: 1

modbus:
  port: 5020
  timeout_seconds: 3
