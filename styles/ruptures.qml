<!DOCTYPE qgis>
<qgis version="3.34.0" styleCategories="Symbology">
  <renderer-v2 type="categorizedSymbol" attr="CASE WHEN review = 'rejected' THEN 'rejected' WHEN review IN ('confirmed', 'changed', 'added') THEN 'reviewed' WHEN confidence >= 0.8 THEN 'high' WHEN confidence >= 0.6 THEN 'medium' END">
    <categories>
      <category symbol="0" value="reviewed" type="string" label="Confirmed in review" render="true"/>
      <category symbol="1" value="high" type="string" label="Confidence 0.8 or more" render="true"/>
      <category symbol="2" value="medium" type="string" label="Confidence 0.6 to 0.8" render="true"/>
      <category symbol="3" value="" type="string" label="Confidence below 0.6" render="true"/>
      <category symbol="4" value="rejected" type="string" label="Rejected" render="true"/>
    </categories>
    <symbols>
      <symbol name="0" type="line">
        <layer class="SimpleLine">
          <Option type="Map">
            <Option type="QString" name="line_color" value="255,255,255,170"/>
            <Option type="QString" name="line_width" value="1.3"/>
            <Option type="QString" name="line_style" value="solid"/>
            <Option type="QString" name="capstyle" value="round"/>
            <Option type="QString" name="joinstyle" value="round"/>
          </Option>
        </layer>
        <layer class="SimpleLine">
          <Option type="Map">
            <Option type="QString" name="line_color" value="74,0,130,255"/>
            <Option type="QString" name="line_width" value="0.8"/>
            <Option type="QString" name="line_style" value="solid"/>
            <Option type="QString" name="capstyle" value="round"/>
            <Option type="QString" name="joinstyle" value="round"/>
          </Option>
        </layer>
      </symbol>
      <symbol name="1" type="line">
        <layer class="SimpleLine">
          <Option type="Map">
            <Option type="QString" name="line_color" value="255,255,255,170"/>
            <Option type="QString" name="line_width" value="1.2"/>
            <Option type="QString" name="line_style" value="solid"/>
            <Option type="QString" name="capstyle" value="round"/>
            <Option type="QString" name="joinstyle" value="round"/>
          </Option>
        </layer>
        <layer class="SimpleLine">
          <Option type="Map">
            <Option type="QString" name="line_color" value="200,0,160,255"/>
            <Option type="QString" name="line_width" value="0.7"/>
            <Option type="QString" name="line_style" value="solid"/>
            <Option type="QString" name="capstyle" value="round"/>
            <Option type="QString" name="joinstyle" value="round"/>
          </Option>
        </layer>
      </symbol>
      <symbol name="2" type="line">
        <layer class="SimpleLine">
          <Option type="Map">
            <Option type="QString" name="line_color" value="255,255,255,170"/>
            <Option type="QString" name="line_width" value="0.9"/>
            <Option type="QString" name="line_style" value="solid"/>
            <Option type="QString" name="capstyle" value="round"/>
            <Option type="QString" name="joinstyle" value="round"/>
          </Option>
        </layer>
        <layer class="SimpleLine">
          <Option type="Map">
            <Option type="QString" name="line_color" value="225,80,200,255"/>
            <Option type="QString" name="line_width" value="0.45"/>
            <Option type="QString" name="line_style" value="solid"/>
            <Option type="QString" name="capstyle" value="round"/>
            <Option type="QString" name="joinstyle" value="round"/>
          </Option>
        </layer>
      </symbol>
      <symbol name="3" type="line">
        <layer class="SimpleLine">
          <Option type="Map">
            <Option type="QString" name="line_color" value="255,255,255,170"/>
            <Option type="QString" name="line_width" value="0.7"/>
            <Option type="QString" name="line_style" value="solid"/>
            <Option type="QString" name="capstyle" value="round"/>
            <Option type="QString" name="joinstyle" value="round"/>
          </Option>
        </layer>
        <layer class="SimpleLine">
          <Option type="Map">
            <Option type="QString" name="line_color" value="225,80,200,255"/>
            <Option type="QString" name="line_width" value="0.35"/>
            <Option type="QString" name="line_style" value="dot"/>
            <Option type="QString" name="capstyle" value="round"/>
            <Option type="QString" name="joinstyle" value="round"/>
          </Option>
        </layer>
      </symbol>
      <symbol name="4" type="line">
        <layer class="SimpleLine">
          <Option type="Map">
            <Option type="QString" name="line_color" value="190,190,190,255"/>
            <Option type="QString" name="line_width" value="0.25"/>
            <Option type="QString" name="line_style" value="dash"/>
            <Option type="QString" name="capstyle" value="round"/>
            <Option type="QString" name="joinstyle" value="round"/>
          </Option>
        </layer>
      </symbol>
    </symbols>
  </renderer-v2>
</qgis>
