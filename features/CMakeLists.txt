kilnsight_module(features FOLDERS part quality descriptors gauging registration USES OpenCV::core)
