# Settings for `kilnsight serve [MODEL] --data DIR -c station.yaml`; docs/station.md describes each one.
# As it stands this file serves the page and Modbus on this machine alone. Remove a "# " to turn on more.
# Paths are relative to this file.

name: line-1
shadow: false               # true records verdicts without telling the line

shifts: [06:00, 14:00, 22:00]

# cameras:                  # docs/connecting.md
#   top:
#     address: 192.0.2.20
#     trigger: software     # or none, or an input such as Line1
#     exposure_us: 400
#     features: {PixelFormat: BayerRG8}

# Other products that the line runs. The model on the command line need not be listed.
# products:
#   white-gloss: {number: 1, model: white-gloss.ksm}
#   grey-matt: {number: 2, model: grey-matt.ksm, recipe: grey-matt.yaml}

# A recipe's routing, parts and grading may be changed here, for every product.
# routing:
#   max_attempts: 1         # for a line that cannot shoot a part again
# parts:
#   pattern: 'tile_(\d+)'   # the part's id in a file's name
#   views: 2

http:
  address: 127.0.0.1        # any other address needs a token
  port: 8080
#   token: ...              # make one with: openssl rand -hex 16
#   engineer_token: ...     # keeps teaching and thresholds from operators

# watch:
#   folder: /srv/cameras    # a subfolder for each camera
#   remove: false           # true deletes each file once its result is on disk
#   settle_seconds: 0.2     # a file is read when it has not changed for this long
#   patience_seconds: 10    # and is unreadable if it is still incomplete after this
#   poll_seconds: 0.5

modbus:
  address: 127.0.0.1        # any other address needs a list of clients
  port: 5020                # most PLCs expect 502
#   clients: [192.0.2.10]
  timeout_seconds: 5        # between a trigger and its images
  in_flight: 32

# mqtt:
#   host: localhost
#   topic: kilnsight        # results go to kilnsight/line-1/results
#   username: line-1
#   password: ...
#   tls: true
#   ca_file: plant-ca.pem

queue:
  limit: 32                 # images that may wait
  workers: 2                # images analysed at once
  max_image_mb: 100
  view_seconds: 10          # how long a part waits for its other views
  retake_seconds: 60        # and for its next attempt
  together_seconds: 0.5     # how far apart views may come if every part has the same id
  recent_frames: 32         # of each view, with which a frame is compared to notice a frozen camera

storage:
  audit_share: 0.02         # of accepted parts, whose images are kept
  image_days: 30
  image_gb: 20
  record_days: 730
  warn_free_gb: 5           # the disk alarm
  stop_free_gb: 0.25        # no part is taken below this

alarms:
  silent_seconds: 300
#   cameras: [top, side]    # each must be heard from
  repeated_frames: 2        # in a row
  not_accepted: 10          # in a row
  backlog_seconds: 5
  drift_frames: 30          # whose median is compared with training
