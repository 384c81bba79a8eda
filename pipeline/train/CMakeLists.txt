kilnsight_folder(
  SOURCES cross_validation.cpp exhibits.cpp expectation.cpp fusion.cpp held_out.cpp probes.cpp summary.cpp suspects.cpp
    train.cpp
    fitting/detector_training.cpp fitting/member_training.cpp fitting/mining.cpp fitting/misfiled.cpp
    fitting/novelty_training.cpp fitting/preprocessing.cpp fitting/prior_training.cpp fitting/sampler.cpp
    inventory/duplicates.cpp inventory/face_groups.cpp inventory/face_learning.cpp inventory/folds.cpp
    inventory/frames.cpp inventory/inventory.cpp inventory/shades.cpp
    synthesis/alpha_mask.cpp synthesis/cut_paste.cpp synthesis/paint.cpp synthesis/parameters.cpp synthesis/scene.cpp
    synthesis/surface_look.cpp
  USES kilnsight_model
  LINKS kilnsight_decide kilnsight_evaluate kilnsight_io OpenCV::imgproc PkgConfig::xxhash)
