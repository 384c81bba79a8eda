#include "io/datasets/labels/xml.hpp"

namespace kilnsight {
namespace {

double child_number(pugi::xml_node parent, const char* name) {
  if (!parent.child(name)) throw InputError(fmt::format("<{}> has no <{}>", parent.name(), name));
  return label_number(parent.child_value(name));
}

/// Roboflow writes <x1>, <y1>, <x2> and so on; others write a <pt> with <x> and <y> for each corner.
Corners voc_polygon(pugi::xml_node polygon) {
  Corners corners;
  for (const pugi::xml_node point : polygon.children("pt"))
    corners.emplace_back(child_number(point, "x"), child_number(point, "y"));
  std::vector<double> xs;
  std::vector<double> ys;
  for (const pugi::xml_node value : polygon) {
    if (const char axis = *value.name(); axis == 'x' || axis == 'y')
      (axis == 'x' ? xs : ys).push_back(label_number(value.child_value()));
  }
  if (xs.size() != ys.size()) throw InputError("<polygon> must have a y for each x");
  for (std::size_t i = 0; i < xs.size(); ++i) corners.emplace_back(xs[i], ys[i]);
  return corners;
}

void add_voc_object(pugi::xml_node object, Annotation& annotation) {
  if (object.child("deleted").text().as_bool()) return;
  const std::string name = object.child_value("name");
  const std::size_t before = annotation.shapes.size();
  for (const pugi::xml_node polygon : object.children("polygon")) {
    if (Corners corners = voc_polygon(polygon); !corners.empty()) annotation.add({name, std::move(corners)});
  }
  if (annotation.shapes.size() > before) return;

  if (!object.child("bndbox")) throw InputError("it has neither <bndbox> nor <polygon>");
  // CVAT keeps a turned box upright, and adds its angle.
  const pugi::xml_node angle = object.child("attributes").find_child([](pugi::xml_node attribute) {
    return attribute.child_value("name") == std::string_view("rotation");
  });
  for (const pugi::xml_node box : object.children("bndbox")) {
    annotation.add({name, box_corners({child_number(box, "xmin"), child_number(box, "ymin")},
                                      {child_number(box, "xmax"), child_number(box, "ymax")},
                                      angle ? child_number(angle, "value") : 0)});
  }
}

void add_voc_objects(pugi::xml_node parent, Annotation& annotation) {
  for (const pugi::xml_node child : parent) {
    // An object may hold parts, and some tools put the objects in a list of their own.
    if (const std::string_view tag = child.name(); tag == "object" || tag == "part") {
      reading(fmt::format("object {}", annotation.shapes.size() + 1), [&] { add_voc_object(child, annotation); });
    } else if (child.child("bndbox")) {
      refuse_label_form();
    }
    add_voc_objects(child, annotation);
  }
}

}  // namespace

Annotation read_voc(pugi::xml_node root) {
  const auto side = [&](const char* name) {
    const std::string text = trimmed(root.child("size").child_value(name));
    return text.empty() ? 0 : label_number(text);
  };
  Annotation annotation{trimmed(root.child_value("filename")), stated_size(side("width"), side("height"))};
  add_voc_objects(root, annotation);
  return annotation;
}

}  // namespace kilnsight
