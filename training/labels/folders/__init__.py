"""Reads folders of pictures that were annotated in labelme's or COCO's format."""
