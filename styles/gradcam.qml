<!DOCTYPE qgis>
<qgis version="3.34.0" styleCategories="Symbology">
  <pipe>
    <rasterrenderer type="singlebandpseudocolor" band="1" opacity="1" alphaBand="-1" classificationMin="0" classificationMax="1">
      <rastershader>
        <colorrampshader colorRampType="INTERPOLATED" minimumValue="0" maximumValue="1" labelPrecision="1">
          <item value="0" label="0" color="#420a68" alpha="0"/>
          <item value="0.5" label="0.5" color="#dd513a" alpha="150"/>
          <item value="1" label="1" color="#fcffa4" alpha="200"/>
        </colorrampshader>
      </rastershader>
    </rasterrenderer>
  </pipe>
</qgis>
