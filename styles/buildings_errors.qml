<!DOCTYPE qgis>
<qgis version="3.34.0" styleCategories="Symbology">
  <renderer-v2 type="categorizedSymbol" attr="error">
    <categories>
      <category symbol="0" value="miss" type="string" label="Missed" render="true"/>
      <category symbol="1" value="false alarm" type="string" label="False alarm" render="true"/>
      <category symbol="2" value="wrong grade" type="string" label="Wrong grade" render="true"/>
    </categories>
    <symbols>
      <symbol name="0" type="fill">
        <layer class="SimpleFill">
          <Option type="Map">
            <Option name="color" value="0,114,178,60"/>
            <Option name="outline_color" value="0,114,178,255"/>
            <Option name="outline_width" value="0.6"/>
          </Option>
        </layer>
      </symbol>
      <symbol name="1" type="fill">
        <layer class="SimpleFill">
          <Option type="Map">
            <Option name="color" value="213,94,0,60"/>
            <Option name="outline_color" value="213,94,0,255"/>
            <Option name="outline_width" value="0.6"/>
          </Option>
        </layer>
      </symbol>
      <symbol name="2" type="fill">
        <layer class="SimpleFill">
          <Option type="Map">
            <Option name="color" value="240,228,66,60"/>
            <Option name="outline_color" value="240,228,66,255"/>
            <Option name="outline_width" value="0.6"/>
          </Option>
        </layer>
      </symbol>
    </symbols>
  </renderer-v2>
</qgis>
