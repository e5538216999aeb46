"""A picture as SVG, for every page. It is built as a tree, so a turtle's text stays text."""

from xml.etree.ElementTree import Element, SubElement, tostring

from bareme.model.report import Picture


def svg_of(picture: Picture, label: str) -> Element:
    svg = Element("svg", {"class": "picture", "viewBox": "0 0 800 600", "role": "img"})
    svg.set("aria-label", label)
    SubElement(svg, "rect", width="800", height="600", fill=picture.background)
    for shape in picture.shapes:
        if shape.text:
            x, y = map(str, shape.at)
            size = {"font-size": f"{shape.size:g}", "text-anchor": "middle"}
            SubElement(svg, "text", size, x=x, y=y, fill=shape.fill).text = shape.text
        elif shape.stroke:
            pen = {"stroke": shape.stroke, "stroke-width": f"{shape.size:g}"}
            SubElement(svg, "path", pen, d=shape.path, fill="none")
        else:
            SubElement(svg, "path", d=shape.path, fill=shape.fill)
    svg.attrib |= {"fill-rule": "evenodd", "stroke-linecap": "round", "stroke-linejoin": "round"}
    return svg


def svg_text(picture: Picture, label: str) -> str:
    return tostring(svg_of(picture, label), encoding="unicode", method="html")
