<!DOCTYPE qgis>
<qgis version="3.34.0" styleCategories="Symbology">
  <renderer-v2 type="categorizedSymbol" attr="error">
    <categories>
      <category symbol="0" value="miss" type="string" label="Missed" render="true"/>
      <category symbol="1" value="false alarm" type="string" label="False alarm" render="true"/>
    </categories>
    <symbols>
      <symbol name="0" type="line">
        <layer class="SimpleLine">
          <Option type="Map">
            <Option name="line_color" value="0,114,178,255"/>
            <Option name="line_width" value="0.8"/>
          </Option>
        </layer>
      </symbol>
      <symbol name="1" type="line">
        <layer class="SimpleLine">
          <Option type="Map">
            <Option name="line_color" value="213,94,0,255"/>
            <Option name="line_width" value="0.8"/>
          </Option>
        </layer>
      </symbol>
    </symbols>
  </renderer-v2>
</qgis>
