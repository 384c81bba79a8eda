kilnsight_folder(
  SOURCES datasets/class_numbers.cpp datasets/dataset.cpp datasets/examples.cpp datasets/image_index.cpp
    datasets/labelled_folder.cpp datasets/layouts.cpp datasets/listing.cpp datasets/marks.cpp datasets/naming.cpp
    datasets/parts.cpp datasets/path_list.cpp datasets/labels/annotation.cpp datasets/labels/coco.cpp
    datasets/labels/cvat.cpp datasets/labels/json.cpp datasets/labels/label_files.cpp datasets/labels/label_text.cpp
    datasets/labels/labelme.cpp datasets/labels/outlines.cpp datasets/labels/voc.cpp datasets/labels/xml.cpp
    datasets/labels/yolo_selection.cpp datasets/labels/yolo_text.cpp datasets/masks/legend.cpp
    datasets/masks/mask_files.cpp datasets/masks/mask_pixels.cpp datasets/masks/mask_set.cpp images/decode_bmp.cpp
    images/decode_jpeg.cpp images/decode_png.cpp images/decode_pnm.cpp images/decode_tiff.cpp images/decoders.cpp
    images/encode_tiff.cpp images/encoders.cpp images/file_types.cpp images/frame.cpp images/image_file.cpp
  USES kilnsight_base
  LINKS kilnsight_config kilnsight_part OpenCV::imgproc PkgConfig::codecs PkgConfig::crypto PkgConfig::icu
    PkgConfig::pugixml PkgConfig::re2)
