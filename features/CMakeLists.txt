kilnsight_module(features FOLDERS part quality descriptors backbone gauging registration USES OpenCV::core)
