kilnsight_module(features FOLDERS part quality descriptors USES OpenCV::core)
