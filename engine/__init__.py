"""Turns orthophotos into result layers. Never imports QGIS."""
