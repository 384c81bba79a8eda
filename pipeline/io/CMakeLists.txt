kilnsight_folder(
  SOURCES datasets/class_folders.cpp datasets/class_numbers.cpp datasets/dataset.cpp datasets/listing.cpp
    datasets/masks.cpp datasets/naming.cpp datasets/parts.cpp datasets/path_list.cpp datasets/yolo.cpp
    datasets/yolo_text.cpp images/decode_bmp.cpp images/decode_jpeg.cpp images/decode_png.cpp images/decode_pnm.cpp
    images/decode_tiff.cpp images/decoders.cpp images/file_types.cpp images/frame.cpp images/image_file.cpp
  USES kilnsight_base
  LINKS kilnsight_config OpenCV::imgproc OpenCV::imgcodecs PkgConfig::codecs PkgConfig::icu)
