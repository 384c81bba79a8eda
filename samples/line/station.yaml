# The station of the simulated line. `run` adds the ports.
name: simulated-line

cameras:
  top:
    simulated: belt
    trigger: software
    features: {PixelFormat: RGB8, Width: 256, Height: 256}

storage:
  audit_share: 0.3

modbus:
  port: 5020
  timeout_seconds: 3
