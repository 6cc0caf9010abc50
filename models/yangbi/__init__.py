"""The improved YOLOv5s-Seg of the Yangbi study.

"An Improved Instance Segmentation Method for Fast Assessment of Damaged Buildings Based on Post-Earthquake UAV Images"
"""
