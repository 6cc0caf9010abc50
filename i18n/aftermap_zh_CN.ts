<?xml version='1.0' encoding='utf-8'?>
<TS version="2.1" language="zh_CN">
  <context>
    <name>aftermap</name>
    <message>
      <source>95% interval</source>
      <translation>95% 置信区间</translation>
    </message>
    <message>
      <source>A GeoTIFF from 0 to 1 of where the model found the evidence for its grades. It slows the run.</source>
      <translation>取值 0 到 1 的 GeoTIFF，显示模型判定破坏等级所依据的位置。生成它会使运行变慢。</translation>
    </message>
    <message>
      <source>A GeoTIFF with values from 0 to 1, for tracing faint cracks by eye.</source>
      <translation>取值为 0 到 1 的 GeoTIFF，便于目视追踪细微裂缝。</translation>
    </message>
    <message>
      <source>A building belongs to the zone that holds its middle. Without zones, hexagons are used.</source>
      <translation>建筑物归入其中心所在的分区。未提供分区时使用六边形网格。</translation>
    </message>
    <message>
      <source>A bundle can be made only from an engine that Aftermap installed itself.</source>
      <translation>只有由 Aftermap 自行安装的引擎才能制作离线包。</translation>
    </message>
    <message>
      <source>A colour image, seen from above.</source>
      <translation>从正上方拍摄的彩色影像。</translation>
    </message>
    <message>
      <source>A flat field of rubble can be missed altogether, and a heap that spans several plots is not divided truly. Where footprints exist, grade those too.</source>
      <translation>平坦的瓦砾场可能被完全漏检，跨越多个宅基地的废墟无法正确划分。如有建筑物轮廓数据，请同时对其评级。</translation>
    </message>
    <message>
      <source>A layer has coordinates that do not fit its CRS, {crs}. Set the right CRS on it.</source>
      <translation>有图层的坐标与其坐标系 {crs} 不符。请为它设置正确的坐标系。</translation>
    </message>
    <message>
      <source>A model file that you have trained, or one of these names: {names}.</source>
      <translation>您训练的模型文件，或以下名称之一：{names}。</translation>
    </message>
    <message>
      <source>A model file, or a bundled model's name. By default the one for the kind of labels.</source>
      <translation>模型文件或内置模型的名称。默认按标注的类型选择。</translation>
    </message>
    <message>
      <source>A new network needs complete labels, thousands of them, and hours.</source>
      <translation>从头训练需要数千个完整的标注和数小时的时间。</translation>
    </message>
    <message>
      <source>A project of its own that holds the layout and its layers, apart from the orthophoto.</source>
      <translation>一个独立的工程，包含布局及其图层（正射影像除外）。</translation>
    </message>
    <message>
      <source>A random sample of {count:,} buildings was reviewed. These totals are corrected for the errors that it found, but not for buildings that the model missed.</source>
      <translation>已复核 {count:,} 栋随机抽取的建筑物。下列总数已按抽样发现的错误校正，但不包含模型漏检的建筑物。</translation>
    </message>
    <message>
      <source>About Aftermap</source>
      <translation>关于 Aftermap</translation>
    </message>
    <message>
      <source>About Aftermap…</source>
      <translation>关于 Aftermap…</translation>
    </message>
    <message>
      <source>Adapts a model to your imagery in minutes. The labels are polygons of buildings, lines of ruptures or a reviewed result. You need not label everything: ground is taught only where you say that the labels are complete.
A fifth of the labels is set aside to score the model before and after, and you are told if it got worse. Give the new file as the model of any other algorithm.
After Cancel, running again with the same inputs goes on from where it stopped.</source>
      <translation>用几分钟让模型适应您的影像。标注可以是建筑物多边形、地表破裂线或已复核的结果。不必全部标注：只有在您声明标注完整的地方，才会把其余部分当作地面来学习。
五分之一的标注留作训练前后的评分，模型变差时会提示您。新文件可用作其他任一算法的模型。
取消后以相同的输入再次运行，会从中断处继续。</translation>
    </message>
    <message>
      <source>Added</source>
      <translation>已补绘</translation>
    </message>
    <message>
      <source>Adds a map and a table of damage by zone. The output of the summary serves too.</source>
      <translation>添加分区震害图和统计表。也可使用分区汇总的输出。</translation>
    </message>
    <message>
      <source>Aftermap models</source>
      <translation>Aftermap 模型</translation>
    </message>
    <message>
      <source>Aftermap review</source>
      <translation>Aftermap 复核</translation>
    </message>
    <message>
      <source>Aftermap runs its models on this computer, in an engine that is installed once. That takes a download of about {size:g} GB. QGIS itself is not changed.

Folder: {folder}</source>
      <translation>Aftermap 在本机的引擎中运行模型，引擎只需安装一次，约需下载 {size:g} GB。QGIS 本身不会被改动。

文件夹：{folder}</translation>
    </message>
    <message>
      <source>Aftermap's engine is not installed, or is out of date. Choose Plugins &gt; Aftermap &gt; Set up the engine, or run: qgis_process run aftermap:setup</source>
      <translation>Aftermap 的引擎尚未安装或已过期。请选择“插件 &gt; Aftermap &gt; 安装引擎”，或运行：qgis_process run aftermap:setup</translation>
    </message>
    <message>
      <source>Alignment (0 to 1)</source>
      <translation>定向程度（0 到 1）</translation>
    </message>
    <message>
      <source>All files</source>
      <translation>所有文件</translation>
    </message>
    <message>
      <source>An XYZ or WMS layer needs an extent or a mask.</source>
      <translation>XYZ 或 WMS 图层需要指定范围或掩膜。</translation>
    </message>
    <message>
      <source>Area</source>
      <translation>面积</translation>
    </message>
    <message>
      <source>Area assessed for ruptures, if it differs</source>
      <translation>地表破裂的已评估区域（如有不同）</translation>
    </message>
    <message>
      <source>Area in which every object is labelled</source>
      <translation>所有对象均已标注的区域</translation>
    </message>
    <message>
      <source>Area to map</source>
      <translation>识别区域</translation>
    </message>
    <message>
      <source>Assessed</source>
      <translation>已评估</translation>
    </message>
    <message>
      <source>Assessed area</source>
      <translation>已评估区域</translation>
    </message>
    <message>
      <source>Assessed area not recorded</source>
      <translation>未记录已评估区域</translation>
    </message>
    <message>
      <source>Between opposite sides. By default it fits the data.</source>
      <translation>对边之间的距离。默认按数据自动选择。</translation>
    </message>
    <message>
      <source>Build of PyTorch</source>
      <translation>PyTorch 版本类型</translation>
    </message>
    <message>
      <source>Building footprints</source>
      <translation>建筑物轮廓</translation>
    </message>
    <message>
      <source>Buildings</source>
      <translation>建筑物</translation>
    </message>
    <message>
      <source>Buildings by grade</source>
      <translation>各震害等级的建筑物</translation>
    </message>
    <message>
      <source>Buildings counted</source>
      <translation>计入的建筑物数</translation>
    </message>
    <message>
      <source>Buildings were not assessed. That does not mean that none is damaged.</source>
      <translation>建筑物未评估。这并不表示没有建筑物受损。</translation>
    </message>
    <message>
      <source>By default 0.15 m.</source>
      <translation>默认为 0.15 米。</translation>
    </message>
    <message>
      <source>By default a field called zone or name, or else the first field of text.</source>
      <translation>默认使用名为 zone 或 name 的字段，否则使用第一个文本字段。</translation>
    </message>
    <message>
      <source>By default a graphics card if there is one, or else the processor.</source>
      <translation>默认使用显卡，没有显卡时使用处理器。</translation>
    </message>
    <message>
      <source>By default it fits the data.</source>
      <translation>默认按数据自动选择。</translation>
    </message>
    <message>
      <source>By default the field called damage. Grades may be in English, in any letter case, or in Chinese.</source>
      <translation>默认使用名为 damage 的字段。等级可以用中文或英文（不区分大小写）。</translation>
    </message>
    <message>
      <source>CSV</source>
      <translation>CSV</translation>
    </message>
    <message>
      <source>Cancel</source>
      <translation>取消</translation>
    </message>
    <message>
      <source>Cancelled.</source>
      <translation>已取消。</translation>
    </message>
    <message>
      <source>Cell size of the density grid (m)</source>
      <translation>密度网格的单元大小（米）</translation>
    </message>
    <message>
      <source>Cells of {size:g} m would make more than {limit:,} of them. Choose larger cells.</source>
      <translation>{size:g} 米的单元会超过 {limit:,} 个。请选择更大的单元。</translation>
    </message>
    <message>
      <source>Changed</source>
      <translation>已修改</translation>
    </message>
    <message>
      <source>Check and repair</source>
      <translation>检查并修复</translation>
    </message>
    <message>
      <source>Choose exactly three bands: red, green and blue.</source>
      <translation>请恰好选择三个波段：红、绿、蓝。</translation>
    </message>
    <message>
      <source>Click its corners on the map, then right-click.</source>
      <translation>在地图上依次单击各顶点，然后单击右键。</translation>
    </message>
    <message>
      <source>Close</source>
      <translation>关闭</translation>
    </message>
    <message>
      <source>Collapsed</source>
      <translation>倒塌</translation>
    </message>
    <message>
      <source>Compares mapped buildings or ruptures with a reference that you trust, which may be a reviewed result. It gives a page of scores, the same figures as JSON, and a layer of the misses, false alarms and wrong grades.
If the reference covers only part of the result, give that area, or say that it is partial.</source>
      <translation>将识别出的建筑物或地表破裂与可信的参考数据（可以是已复核的结果）比较，给出评分页面、相同内容的 JSON，以及漏检、误检和等级错误的图层。
如果参考数据只覆盖部分结果，请给出该区域，或注明标注不完整。</translation>
    </message>
    <message>
      <source>Confidence</source>
      <translation>置信度</translation>
    </message>
    <message>
      <source>Confidence 0.6 to 0.8</source>
      <translation>置信度 0.6 至 0.8</translation>
    </message>
    <message>
      <source>Confidence 0.8 or more</source>
      <translation>置信度 0.8 及以上</translation>
    </message>
    <message>
      <source>Confidence below 0.6</source>
      <translation>置信度低于 0.6</translation>
    </message>
    <message>
      <source>Confirm (Enter)</source>
      <translation>确认 (Enter)</translation>
    </message>
    <message>
      <source>Confirmed</source>
      <translation>已确认</translation>
    </message>
    <message>
      <source>Confirmed in review</source>
      <translation>已经复核确认</translation>
    </message>
    <message>
      <source>Continue</source>
      <translation>继续</translation>
    </message>
    <message>
      <source>Copy</source>
      <translation>复制</translation>
    </message>
    <message>
      <source>Corrected</source>
      <translation>校正后</translation>
    </message>
    <message>
      <source>Corrected (95%)</source>
      <translation>校正后 (95%)</translation>
    </message>
    <message>
      <source>Corrected from a random sample of {count:,}. Objects that the model missed are not in it.</source>
      <translation>已按 {count:,} 个随机样本校正，不包含模型漏检的对象。</translation>
    </message>
    <message>
      <source>Could not copy {name}</source>
      <translation>无法复制 {name}</translation>
    </message>
    <message>
      <source>Could not download from {host}: {reason}. Check the network and QGIS's proxy, or use an offline bundle.</source>
      <translation>无法从 {host} 下载：{reason}。请检查网络和 QGIS 的代理设置，或使用离线包。</translation>
    </message>
    <message>
      <source>Could not write the result: {error}</source>
      <translation>无法写入结果：{error}</translation>
    </message>
    <message>
      <source>Could not write {name}</source>
      <translation>无法写入 {name}</translation>
    </message>
    <message>
      <source>Could not write {name}.</source>
      <translation>无法写入 {name}。</translation>
    </message>
    <message>
      <source>Counts buildings and their area by grade in each zone, or in hexagons if you give no zones. It adds the share that is severe or collapsed, a mean damage index and the share of the zone that was assessed.
Rejected buildings do not count. A building in two overlapping orthophotos counts once: the reviewed one, else the one not cut by the edge of its imagery, else the more confident.</source>
      <translation>按震害等级统计每个分区内建筑物的数量和面积；未提供分区时使用六边形网格。同时给出严重破坏或倒塌的比例、平均震害指数和分区的已评估比例。
已剔除的建筑物不计入。出现在两幅重叠正射影像中的建筑物只计一次：优先取已复核的，其次取未被影像边缘截断的，再次取置信度较高的。</translation>
    </message>
    <message>
      <source>Crack density</source>
      <translation>裂缝密度</translation>
    </message>
    <message>
      <source>Crack probability</source>
      <translation>裂缝概率</translation>
    </message>
    <message>
      <source>Cracks shorter than 12 pixels or much narrower than one are missed, and so are openings wider than about 40 pixels. At 10 cm only the larger fissures of a rupture show.</source>
      <translation>短于 12 个像元或远窄于 1 个像元的裂缝会漏检，宽于约 40 个像元的张口也会漏检。像元为 10 厘米时只能看到破裂带中较大的裂缝。</translation>
    </message>
    <message>
      <source>Damage</source>
      <translation>震害等级</translation>
    </message>
    <message>
      <source>Damage by zone</source>
      <translation>分区震害</translation>
    </message>
    <message>
      <source>Damage visible from above, and no safety inspection: a pancaked building can look intact.</source>
      <translation>仅反映从空中可见的破坏，不是安全鉴定：楼层塌叠的建筑物可能看似完好。</translation>
    </message>
    <message>
      <source>Damaged buildings (CSV)</source>
      <translation>受损建筑物 (CSV)</translation>
    </message>
    <message>
      <source>Damaged buildings (KMZ)</source>
      <translation>受损建筑物 (KMZ)</translation>
    </message>
    <message>
      <source>Dask scheduler</source>
      <translation>Dask 调度器</translation>
    </message>
    <message>
      <source>Device</source>
      <translation>计算设备</translation>
    </message>
    <message>
      <source>Distance along the zone, from its western end</source>
      <translation>沿破裂带的距离（自西端起）</translation>
    </message>
    <message>
      <source>Draw a missed one (D)</source>
      <translation>补绘漏检 (D)</translation>
    </message>
    <message>
      <source>E</source>
      <translation>东</translation>
    </message>
    <message>
      <source>Each weight needs a grade and a number, as in: slight,0.2,severe,0.7</source>
      <translation>每个权重都需要一个等级和一个数值，例如：slight,0.2,severe,0.7</translation>
    </message>
    <message>
      <source>Each zone is divided along strike into windows of {window}. The main trace is the path that passes the most cracks with the least turning. The width (dark) spans the central {share} of a window's crack length, across the main trace; the pale bar spans all of it. {outside} of the length lies in groups of cracks too small to be a zone.</source>
      <translation>每条破裂带沿走向划分为 {window} 的窗口。主迹线是经过裂缝最多且转折最少的路径。宽度（深色）在垂直于主迹线的方向上涵盖窗口内居中的 {share} 裂缝长度，浅色条涵盖全部裂缝。总长度的 {outside} 属于规模太小、不构成破裂带的裂缝群。</translation>
    </message>
    <message>
      <source>Earthquake damage from the air</source>
      <translation>航空影像震害评估</translation>
    </message>
    <message>
      <source>Every object in the imagery is labelled</source>
      <translation>影像中的所有对象均已标注</translation>
    </message>
    <message>
      <source>Everything is downloaded again.</source>
      <translation>所有内容都将重新下载。</translation>
    </message>
    <message>
      <source>Experimental: it is short of its target, a mask mAP50 of 0.50 on Ludian. Prefer the default model.</source>
      <translation>试验性模型：在鲁甸数据上的掩膜 mAP50 未达到 0.50 的目标。建议使用默认模型。</translation>
    </message>
    <message>
      <source>False alarm</source>
      <translation>误检</translation>
    </message>
    <message>
      <source>Fetching the imagery of {name}.</source>
      <translation>正在获取 {name} 的影像。</translation>
    </message>
    <message>
      <source>Field with the grades</source>
      <translation>等级字段</translation>
    </message>
    <message>
      <source>Field with the zones' names</source>
      <translation>分区名称字段</translation>
    </message>
    <message>
      <source>Fine-tune and map the rest again</source>
      <translation>微调模型并重新识别其余部分</translation>
    </message>
    <message>
      <source>Fine-tuning made the model worse, so nothing was changed. Review more objects and try again.</source>
      <translation>微调后模型变差，因此未作任何更改。请复核更多对象后重试。</translation>
    </message>
    <message>
      <source>Fine-tuning…</source>
      <translation>正在微调…</translation>
    </message>
    <message>
      <source>Finish</source>
      <translation>结束</translation>
    </message>
    <message>
      <source>For a folder or an area, whose labels are otherwise taken to be complete.</source>
      <translation>用于文件夹或区域；否则其中的标注会被视为完整。</translation>
    </message>
    <message>
      <source>For a folder, or a photo without georeferencing.</source>
      <translation>用于文件夹，或没有地理参考的照片。</translation>
    </message>
    <message>
      <source>For a photo without georeferencing, or the resolution to ask of an XYZ or WMS server.</source>
      <translation>用于没有地理参考的照片，或作为向 XYZ、WMS 服务器请求的分辨率。</translation>
    </message>
    <message>
      <source>For example 1=intact, 2=slight, 3=severe, 4=collapsed. A value may also be ungraded or background.</source>
      <translation>例如 1=intact, 2=slight, 3=severe, 4=collapsed。取值也可以是 ungraded（未定级）或 background（背景）。</translation>
    </message>
    <message>
      <source>From 0 to 1. A lower value finds more, with more false alarms. By default the model's own.</source>
      <translation>0 到 1。取值越低，识别出的越多，误检也越多。默认使用模型自带的值。</translation>
    </message>
    <message>
      <source>From orthophoto to report</source>
      <translation>从正射影像到报告</translation>
    </message>
    <message>
      <source>Further layers of ruptures</source>
      <translation>其他地表破裂图层</translation>
    </message>
    <message>
      <source>Gaps between boulders and in rubble, trails, and thin shadows of banks and eaves can give false lines.</source>
      <translation>巨石间和瓦砾中的缝隙、小径，以及土坎和屋檐的细窄阴影可能造成误检。</translation>
    </message>
    <message>
      <source>Give a result and a reference.</source>
      <translation>请提供结果和参考数据。</translation>
    </message>
    <message>
      <source>Give an orthophoto with its labels, or else a labelme or COCO folder.</source>
      <translation>请提供正射影像及其标注，或 labelme、COCO 文件夹。</translation>
    </message>
    <message>
      <source>Give buildings, ruptures or both.</source>
      <translation>请提供建筑物或地表破裂，或同时提供两者。</translation>
    </message>
    <message>
      <source>Gives a page with a length-weighted, equal-area rose of strikes, the distribution of lengths and the width along strike, and layers of crack density, the rupture zone and its main trace.
The zone is divided along strike into windows. Its main trace passes the most cracks with the least turning, and its width spans the central 95% of each window's crack length. Where two ruptures cross, select one at a time. Rejected traces do not count.</source>
      <translation>生成一个页面，包含按长度加权的等面积走向玫瑰图、长度分布和沿走向的宽度，并生成裂缝密度、破裂带及其主迹线的图层。
破裂带沿走向划分为若干窗口。主迹线经过的裂缝最多且转折最少，宽度涵盖每个窗口内居中的 95% 裂缝长度。两条破裂相交时，请每次只选择一条。已剔除的迹线不计入。</translation>
    </message>
    <message>
      <source>Grad-CAM view</source>
      <translation>Grad-CAM 热力图</translation>
    </message>
    <message>
      <source>Grade</source>
      <translation>等级</translation>
    </message>
    <message>
      <source>Grade existing footprints</source>
      <translation>为已有轮廓评定等级</translation>
    </message>
    <message>
      <source>Grade existing footprints…</source>
      <translation>为已有轮廓评定等级…</translation>
    </message>
    <message>
      <source>Graded buildings</source>
      <translation>已定级的建筑物</translation>
    </message>
    <message>
      <source>Grades describe damage that shows from above, and are no safety inspection. A pancaked building, or one with cracked walls, can look intact.</source>
      <translation>等级仅反映从空中可见的破坏，不是安全鉴定。楼层塌叠或墙体开裂的建筑物可能看似完好。</translation>
    </message>
    <message>
      <source>Grades the buildings of a layer that you have, such as OpenStreetMap or a cadastre, as intact, slight, severe or collapsed. Their shapes and fields are kept. The pixels may be from 1 to 50 cm.
A footprint without imagery is left not assessed, with an empty grade.
The grades describe damage that is visible from above, and are no safety inspection.</source>
      <translation>将已有图层（如 OpenStreetMap 或地籍数据）中的建筑物评定为基本完好、轻微破坏、严重破坏或倒塌，保留其形状和字段。像元大小可为 1 至 50 厘米。
没有影像的轮廓记为未评估，等级为空。
等级仅反映从空中可见的破坏，不是安全鉴定。</translation>
    </message>
    <message>
      <source>Hexagon size (m)</source>
      <translation>六边形大小（米）</translation>
    </message>
    <message>
      <source>Hide (H)</source>
      <translation>隐藏 (H)</translation>
    </message>
    <message>
      <source>Hides or shows the layer, to see the imagery under it.</source>
      <translation>隐藏或显示图层，以便查看其下的影像。</translation>
    </message>
    <message>
      <source>How far to trust this map</source>
      <translation>本图的可信程度</translation>
    </message>
    <message>
      <source>If it made these layers, the report lists its limits. Those of the bundled models are known.</source>
      <translation>如果这些图层由它生成，报告会列出其局限。内置模型的局限会自动列出。</translation>
    </message>
    <message>
      <source>In this order. By default those that the layer is drawn with, or that the file names.</source>
      <translation>按此顺序。默认使用图层显示所用的波段，或文件中标明的波段。</translation>
    </message>
    <message>
      <source>Install</source>
      <translation>安装</translation>
    </message>
    <message>
      <source>Install afresh, even if the engine works</source>
      <translation>即使引擎正常也重新安装</translation>
    </message>
    <message>
      <source>Install from this offline bundle</source>
      <translation>从此离线包安装</translation>
    </message>
    <message>
      <source>Installing the engine's packages: a download of up to about {size:g} GB.</source>
      <translation>正在安装引擎的软件包：最多约需下载 {size:g} GB。</translation>
    </message>
    <message>
      <source>Installs the engine that runs the models, or repairs one that is broken or out of date. It goes into a private folder, and QGIS's own Python is left alone. An engine that works is kept.
For a computer without a network, write an offline bundle on a computer of the same kind that has the engine, and install from that.</source>
      <translation>安装运行模型的引擎，或修复已损坏、已过期的引擎。引擎安装在专用文件夹中，不会改动 QGIS 自带的 Python。正常的引擎会保留。
对于没有网络的计算机，请在已安装引擎的同类计算机上制作离线包，再用它安装。</translation>
    </message>
    <message>
      <source>Instead of an orthophoto and labels. It needs the pixel size.</source>
      <translation>代替正射影像和标注。需要给出像元大小。</translation>
    </message>
    <message>
      <source>Intact</source>
      <translation>基本完好</translation>
    </message>
    <message>
      <source>It cannot tell what opened a crack: rock joints, old road cracks, drying cracks and landslide cracks are traced too.</source>
      <translation>模型无法判断裂缝的成因：岩石节理、旧的路面裂缝、干裂和滑坡裂缝也会被追踪。</translation>
    </message>
    <message>
      <source>It finds dark, open cracks. Scarps without a shadow, mole tracks, crumbled zones and cracks under plants, water or deep shade are missed, so an empty map does not show that the ground is unbroken.</source>
      <translation>模型识别的是深色的张开裂缝。没有阴影的陡坎、挤压鼓包、破碎带，以及植被、水面或浓重阴影下的裂缝会漏检，因此图上空白并不说明地面没有破裂。</translation>
    </message>
    <message>
      <source>It has seen real damage only on low-rise houses in western China. On a new event, review a sample and fine-tune.</source>
      <translation>模型见过的真实震害仅限于中国西部的低层房屋。用于新的地震时，请抽样复核并微调。</translation>
    </message>
    <message>
      <source>It has seen real damage only on low-rise houses in western China. On the apartment blocks of Islahiye, by satellite, it misses many collapses and invents many. On a new event, review a sample and fine-tune.</source>
      <translation>模型见过的真实震害仅限于中国西部的低层房屋。在伊斯拉希耶公寓楼的卫星影像上，倒塌的漏检和误检都很多。用于新的地震时，请抽样复核并微调。</translation>
    </message>
    <message>
      <source>It is not real. It stays in the layer, but no longer counts.</source>
      <translation>该对象不存在。它仍保留在图层中，但不再计入。</translation>
    </message>
    <message>
      <source>It is real, and its grade is right.</source>
      <translation>该对象存在，且等级正确。</translation>
    </message>
    <message>
      <source>It misses most short or faint cracks, and may leave a whole rupture of them untraced.</source>
      <translation>大多数短小或不明显的裂缝会被漏检，由此类裂缝组成的整条破裂可能完全未被描绘。</translation>
    </message>
    <message>
      <source>It was trained on crops about 50 m wide, so larger buildings may be missed or split.</source>
      <translation>训练样本宽约 50 米，更大的建筑物可能被漏检或拆分。</translation>
    </message>
    <message>
      <source>Its limits are not known here. Give the model's file to the report to list them.</source>
      <translation>此处不知道该模型的局限。向报告提供模型文件即可列出。</translation>
    </message>
    <message>
      <source>Its loss makes cracks look broad, so those a few pixels apart merge. Its probability raster is too high.</source>
      <translation>其损失函数使裂缝显得较宽，相距仅几个像素的裂缝会合并。其概率栅格的数值偏高。</translation>
    </message>
    <message>
      <source>KMZ</source>
      <translation>KMZ</translation>
    </message>
    <message>
      <source>Keep the outlines, and only grade them again</source>
      <translation>保留轮廓，仅重新评定等级</translation>
    </message>
    <message>
      <source>Labels</source>
      <translation>标注</translation>
    </message>
    <message>
      <source>Layer</source>
      <translation>图层</translation>
    </message>
    <message>
      <source>Least certain first</source>
      <translation>最不确定的优先</translation>
    </message>
    <message>
      <source>Least confidence</source>
      <translation>最低置信度</translation>
    </message>
    <message>
      <source>Length</source>
      <translation>长度</translation>
    </message>
    <message>
      <source>Length by strike</source>
      <translation>各走向的长度</translation>
    </message>
    <message>
      <source>Longest</source>
      <translation>最长</translation>
    </message>
    <message>
      <source>Main score</source>
      <translation>主要得分</translation>
    </message>
    <message>
      <source>Main trace</source>
      <translation>主迹线</translation>
    </message>
    <message>
      <source>Make a report</source>
      <translation>生成报告</translation>
    </message>
    <message>
      <source>Makes a PDF to hand on: the map over the orthophoto, totals, pictures of the worst buildings, the rose of strikes, the share reviewed, and the model's limits. Give buildings, ruptures or both; the report says which of them was not assessed.
Its print layout is added to the project (Project ▸ Layouts), where you can edit and export it again. The KMZ and the CSV list the damaged buildings for field teams, the worst first.</source>
      <translation>生成可供交付的 PDF：叠加在正射影像上的地图、总数、破坏最重的建筑物图片、走向玫瑰图、已复核比例和模型的局限。请提供建筑物或地表破裂，或同时提供两者；报告会注明哪一项未评估。
打印布局会添加到工程中（工程 ▸ 布局），可继续编辑并再次导出。KMZ 和 CSV 为现场工作队列出受损建筑物，破坏最重的在前。</translation>
    </message>
    <message>
      <source>Map buildings or ruptures first, or add such a result to the project.</source>
      <translation>请先识别建筑物或地表破裂，或将这类结果添加到工程中。</translation>
    </message>
    <message>
      <source>Map damaged buildings</source>
      <translation>识别受损建筑物</translation>
    </message>
    <message>
      <source>Map damaged buildings…</source>
      <translation>识别受损建筑物…</translation>
    </message>
    <message>
      <source>Map the active layer and make a report</source>
      <translation>识别当前图层并生成报告</translation>
    </message>
    <message>
      <source>Mapping the rest again…</source>
      <translation>正在重新识别其余部分…</translation>
    </message>
    <message>
      <source>Maps buildings and ruptures, summarises the damage and makes the report. If the imagery is too coarse for ruptures, the rest is still made, and the report says that ruptures were not assessed.</source>
      <translation>识别建筑物和地表破裂，汇总震害并生成报告。如果影像分辨率不足以识别地表破裂，其余结果仍会生成，报告会注明地表破裂未评估。</translation>
    </message>
    <message>
      <source>Mean strike</source>
      <translation>平均走向</translation>
    </message>
    <message>
      <source>Median length</source>
      <translation>长度中位数</translation>
    </message>
    <message>
      <source>Minutes of training</source>
      <translation>训练时长（分钟）</translation>
    </message>
    <message>
      <source>Missed</source>
      <translation>漏检</translation>
    </message>
    <message>
      <source>Misses and false alarms</source>
      <translation>漏检与误检</translation>
    </message>
    <message>
      <source>Model</source>
      <translation>模型</translation>
    </message>
    <message>
      <source>Model to start from</source>
      <translation>起始模型</translation>
    </message>
    <message>
      <source>Model: {name}</source>
      <translation>模型：{name}</translation>
    </message>
    <message>
      <source>Most severe first</source>
      <translation>最严重的优先</translation>
    </message>
    <message>
      <source>N</source>
      <translation>北</translation>
    </message>
    <message>
      <source>Name of the layout</source>
      <translation>布局名称</translation>
    </message>
    <message>
      <source>Names with commas between them, instead of the four grades.</source>
      <translation>以逗号分隔的名称，用来代替四个等级。</translation>
    </message>
    <message>
      <source>Neighbouring grades are often confused, most of all intact with slight and slight with severe.</source>
      <translation>相邻等级常被混淆，尤其是基本完好与轻微破坏、轻微破坏与严重破坏。</translation>
    </message>
    <message>
      <source>New model</source>
      <translation>新模型</translation>
    </message>
    <message>
      <source>No KMZ is written, because the CRS is local.</source>
      <translation>坐标系为局部坐标系，因此不生成 KMZ。</translation>
    </message>
    <message>
      <source>No assessed area was given, so it is unknown how much of each zone was looked at.</source>
      <translation>未提供已评估区域，因此不知道各分区有多少已经查看。</translation>
    </message>
    <message>
      <source>No buildings found</source>
      <translation>未发现建筑物</translation>
    </message>
    <message>
      <source>No cracks</source>
      <translation>无裂缝</translation>
    </message>
    <message>
      <source>No grade</source>
      <translation>未定级</translation>
    </message>
    <message>
      <source>No installed font has these characters: {text}</source>
      <translation>已安装的字体都不包含这些字符：{text}</translation>
    </message>
    <message>
      <source>No ruptures were found. Cracks that are narrow, closed or covered can be missed.</source>
      <translation>未发现地表破裂。细窄、闭合或被遮挡的裂缝可能漏检。</translation>
    </message>
    <message>
      <source>None found</source>
      <translation>未发现</translation>
    </message>
    <message>
      <source>None severe or collapsed</source>
      <translation>无严重破坏或倒塌</translation>
    </message>
    <message>
      <source>Not assessed</source>
      <translation>未评估</translation>
    </message>
    <message>
      <source>Not assessed, or unknown</source>
      <translation>未评估或未知</translation>
    </message>
    <message>
      <source>Not reviewed</source>
      <translation>未复核</translation>
    </message>
    <message>
      <source>Not reviewed, confidence {share}</source>
      <translation>未复核，置信度 {share}</translation>
    </message>
    <message>
      <source>Nothing is left to review.</source>
      <translation>已全部复核。</translation>
    </message>
    <message>
      <source>Now</source>
      <translation>当前</translation>
    </message>
    <message>
      <source>Now press the number of its grade.</source>
      <translation>现在请按其等级对应的数字键。</translation>
    </message>
    <message>
      <source>Number of objects</source>
      <translation>对象数量</translation>
    </message>
    <message>
      <source>Objects in {layer}: {count:,}.</source>
      <translation>{layer} 中的对象数：{count:,}。</translation>
    </message>
    <message>
      <source>Offline bundle</source>
      <translation>离线包</translation>
    </message>
    <message>
      <source>On Windows the standard build of PyTorch cannot use the graphics card.</source>
      <translation>在 Windows 上，标准版 PyTorch 无法使用显卡。</translation>
    </message>
    <message>
      <source>On the map</source>
      <translation>图上数量</translation>
    </message>
    <message>
      <source>One key confirms, regrades or rejects each object. Every decision is saved at once, and can be undone.</source>
      <translation>按一个键即可确认、改判或剔除每个对象。每个决定都会立即保存，并且可以撤销。</translation>
    </message>
    <message>
      <source>One layer has a local CRS or none, and another has a real one. Give them the same CRS.</source>
      <translation>一个图层使用局部坐标系或没有坐标系，另一个使用大地坐标系。请为它们设置相同的坐标系。</translation>
    </message>
    <message>
      <source>One or more layers of graded buildings.</source>
      <translation>一个或多个已定级的建筑物图层。</translation>
    </message>
    <message>
      <source>One strike for each trace, from tip to tip</source>
      <translation>每条迹线只取一个走向（两端点连线）</translation>
    </message>
    <message>
      <source>Only QGIS can open {name}, so it is copied first.</source>
      <translation>只有 QGIS 能打开 {name}，因此先复制一份。</translation>
    </message>
    <message>
      <source>Only inside these polygons</source>
      <translation>仅限这些多边形之内</translation>
    </message>
    <message>
      <source>Only some objects are labelled</source>
      <translation>只标注了部分对象</translation>
    </message>
    <message>
      <source>Only the labels in it are used, and whatever has no label there is taught as ground.</source>
      <translation>只使用其中的标注，其中没有标注的部分都当作地面来学习。</translation>
    </message>
    <message>
      <source>Only this extent</source>
      <translation>仅限此范围</translation>
    </message>
    <message>
      <source>Only where this orthophoto has imagery</source>
      <translation>仅限此正射影像有图像的地方</translation>
    </message>
    <message>
      <source>Open the PDF</source>
      <translation>打开 PDF</translation>
    </message>
    <message>
      <source>Order</source>
      <translation>顺序</translation>
    </message>
    <message>
      <source>Orthophoto</source>
      <translation>正射影像</translation>
    </message>
    <message>
      <source>Orthophoto: {name}</source>
      <translation>正射影像：{name}</translation>
    </message>
    <message>
      <source>Other class</source>
      <translation>其他类别</translation>
    </message>
    <message>
      <source>Otherwise each straight segment counts with its own strike, which suits curved traces.</source>
      <translation>否则每个直线段按各自的走向计入，这更适合弯曲的迹线。</translation>
    </message>
    <message>
      <source>Outlines each building in an orthophoto and grades it as intact, slight, severe or collapsed. The pixels may be from 1 to 50 cm.
The grades describe damage that is visible from above. They are no safety inspection: a building whose floors have pancaked can look intact. Check the result with the review panel before you hand it on.
The assessed area shows which ground was looked at.</source>
      <translation>勾绘正射影像中的每栋建筑物，并评定为基本完好、轻微破坏、严重破坏或倒塌。像元大小可为 1 至 50 厘米。
等级仅反映从空中可见的破坏，不是安全鉴定：楼层塌叠的建筑物可能看似完好。交付前请用复核面板检查结果。
已评估区域表示哪些地面已经查看。</translation>
    </message>
    <message>
      <source>Package index</source>
      <translation>软件包索引</translation>
    </message>
    <message>
      <source>Partly assessed</source>
      <translation>部分评估</translation>
    </message>
    <message>
      <source>Paved yards, paddies, ponds, bridges, tents and greenhouses can be taken for buildings. Street markets, building sites, cluttered roofs and intricate roofs in satellite imagery can be taken for collapses.</source>
      <translation>硬化院落、水田、水塘、桥梁、帐篷和温室可能被当作建筑物；露天集市、工地、堆满杂物的屋顶以及卫星影像中形状复杂的屋顶可能被当作倒塌。</translation>
    </message>
    <message>
      <source>Petals in half of the rose</source>
      <translation>半个玫瑰图的花瓣数</translation>
    </message>
    <message>
      <source>Pixel size in metres</source>
      <translation>像元大小（米）</translation>
    </message>
    <message>
      <source>Polygons in any CRS.</source>
      <translation>任意坐标系的多边形。</translation>
    </message>
    <message>
      <source>Polygons, lines or a reviewed result.</source>
      <translation>多边形、线或已复核的结果。</translation>
    </message>
    <message>
      <source>Positions are in the local CRS.</source>
      <translation>位置使用局部坐标系。</translation>
    </message>
    <message>
      <source>Positions are latitude and longitude (WGS 84). The numbers are those of the KMZ and the CSV.</source>
      <translation>位置为纬度和经度 (WGS 84)。编号与 KMZ 和 CSV 中的一致。</translation>
    </message>
    <message>
      <source>Project</source>
      <translation>工程</translation>
    </message>
    <message>
      <source>Project with the layout</source>
      <translation>包含布局的工程</translation>
    </message>
    <message>
      <source>PyTorch's own index did not work, so the standard build is installed instead.</source>
      <translation>PyTorch 自己的索引不可用，因此改为安装标准版。</translation>
    </message>
    <message>
      <source>Python 3.11 to 3.13. It is used as it is if it has the packages, and is never changed.</source>
      <translation>Python 3.11 至 3.13。如果已有所需的软件包则直接使用，不会对其作任何改动。</translation>
    </message>
    <message>
      <source>QGIS cannot convert between the CRS {first} and {second}.</source>
      <translation>QGIS 无法在坐标系 {first} 与 {second} 之间转换。</translation>
    </message>
    <message>
      <source>Random sample</source>
      <translation>随机抽样</translation>
    </message>
    <message>
      <source>Red, green and blue bands</source>
      <translation>红、绿、蓝波段</translation>
    </message>
    <message>
      <source>Reference</source>
      <translation>参考数据</translation>
    </message>
    <message>
      <source>Reject (X)</source>
      <translation>剔除 (X)</translation>
    </message>
    <message>
      <source>Rejected</source>
      <translation>已剔除</translation>
    </message>
    <message>
      <source>Report</source>
      <translation>报告</translation>
    </message>
    <message>
      <source>Report made on {date}</source>
      <translation>报告日期 {date}</translation>
    </message>
    <message>
      <source>Report: {title}</source>
      <translation>报告：{title}</translation>
    </message>
    <message>
      <source>Result</source>
      <translation>结果</translation>
    </message>
    <message>
      <source>Results away from the reference are then not judged, and its outlines may lie off their roofs.</source>
      <translation>此时远离参考数据的结果不作评判，参考轮廓也可以偏离屋顶。</translation>
    </message>
    <message>
      <source>Review</source>
      <translation>复核</translation>
    </message>
    <message>
      <source>Reviewed by a person</source>
      <translation>已人工复核</translation>
    </message>
    <message>
      <source>Review…</source>
      <translation>复核…</translation>
    </message>
    <message>
      <source>Rupture</source>
      <translation>地表破裂</translation>
    </message>
    <message>
      <source>Rupture statistics</source>
      <translation>地表破裂统计</translation>
    </message>
    <message>
      <source>Rupture zone</source>
      <translation>破裂带</translation>
    </message>
    <message>
      <source>Ruptures</source>
      <translation>地表破裂</translation>
    </message>
    <message>
      <source>Ruptures were not assessed. That does not mean that there are none.</source>
      <translation>地表破裂未评估。这并不表示没有地表破裂。</translation>
    </message>
    <message>
      <source>Ruptures were not assessed. {reason}</source>
      <translation>地表破裂未评估。{reason}</translation>
    </message>
    <message>
      <source>S</source>
      <translation>南</translation>
    </message>
    <message>
      <source>Save the layer before its review</source>
      <translation>复核前先保存图层</translation>
    </message>
    <message>
      <source>Score a result against a reference</source>
      <translation>对照参考数据为结果评分</translation>
    </message>
    <message>
      <source>Score after</source>
      <translation>训练后得分</translation>
    </message>
    <message>
      <source>Score before</source>
      <translation>训练前得分</translation>
    </message>
    <message>
      <source>Scores</source>
      <translation>得分</translation>
    </message>
    <message>
      <source>Scores and learning curve</source>
      <translation>得分与学习曲线</translation>
    </message>
    <message>
      <source>Scores as JSON</source>
      <translation>得分 (JSON)</translation>
    </message>
    <message>
      <source>Set up Aftermap</source>
      <translation>安装 Aftermap</translation>
    </message>
    <message>
      <source>Set up the engine</source>
      <translation>安装引擎</translation>
    </message>
    <message>
      <source>Set up the engine…</source>
      <translation>安装引擎…</translation>
    </message>
    <message>
      <source>Severe</source>
      <translation>严重破坏</translation>
    </message>
    <message>
      <source>Severe or collapsed</source>
      <translation>严重破坏或倒塌</translation>
    </message>
    <message>
      <source>Share</source>
      <translation>比例</translation>
    </message>
    <message>
      <source>Share of the crack length inside the zone (%)</source>
      <translation>破裂带包含的裂缝长度比例 (%)</translation>
    </message>
    <message>
      <source>Sheds under about 15 m², large flat grey roofs and roofs cut by the imagery's edge are often missed. Houses that share walls may be merged, and large or many-winged roofs split.</source>
      <translation>小于约 15 m² 的棚屋、大面积灰色平屋顶和被影像边缘截断的屋顶常被漏检。共用墙体的房屋可能被合并，大型或多翼的屋顶可能被拆分。</translation>
    </message>
    <message>
      <source>Slight</source>
      <translation>轻微破坏</translation>
    </message>
    <message>
      <source>Start from</source>
      <translation>起始模型</translation>
    </message>
    <message>
      <source>Start the review</source>
      <translation>开始复核</translation>
    </message>
    <message>
      <source>Starting the engine.</source>
      <translation>正在启动引擎。</translation>
    </message>
    <message>
      <source>Straight, even cracks, and cracks that run close side by side, may be taken for wires or ruts and left out.</source>
      <translation>平直均匀的裂缝和紧密并行的裂缝可能被当作电线或车辙而遗漏。</translation>
    </message>
    <message>
      <source>Strike</source>
      <translation>走向</translation>
    </message>
    <message>
      <source>Strikes from true north. A petal's area shows its share of the total length; the line is the mean.</source>
      <translation>走向自真北起算。花瓣的面积表示其占总长度的比例，直线为平均走向。</translation>
    </message>
    <message>
      <source>Such as the assessed area.</source>
      <translation>例如已评估区域。</translation>
    </message>
    <message>
      <source>Summarise damage by zone</source>
      <translation>按分区汇总震害</translation>
    </message>
    <message>
      <source>Summary</source>
      <translation>汇总</translation>
    </message>
    <message>
      <source>Surface rupture</source>
      <translation>地表破裂</translation>
    </message>
    <message>
      <source>Surface ruptures</source>
      <translation>地表破裂</translation>
    </message>
    <message>
      <source>Takes back the last decision or edit.</source>
      <translation>撤销上一个决定或编辑。</translation>
    </message>
    <message>
      <source>Teaches the model what you have reviewed so far. Reviewed objects are never changed.</source>
      <translation>让模型学习您目前已复核的内容。已复核的对象不会被更改。</translation>
    </message>
    <message>
      <source>Testing the engine.</source>
      <translation>正在测试引擎。</translation>
    </message>
    <message>
      <source>That area of {name} has more than {limit:g} gigapixels. Choose a smaller extent.</source>
      <translation>{name} 的该区域超过 {limit:g} × 10⁹ 个像元。请选择较小的范围。</translation>
    </message>
    <message>
      <source>The address of a dask.distributed cluster whose workers can read the orthophoto.</source>
      <translation>dask.distributed 集群的地址，其工作节点须能读取该正射影像。</translation>
    </message>
    <message>
      <source>The address of a mirror of PyPI. By default the one that uv or pip is set to use.</source>
      <translation>PyPI 镜像的地址。默认使用 uv 或 pip 已设置的地址。</translation>
    </message>
    <message>
      <source>The assessed area that mapping gave. It tells ground without damage from ground that was not looked at.</source>
      <translation>识别时生成的已评估区域，用来区分没有破坏的地面和未查看的地面。</translation>
    </message>
    <message>
      <source>The default model</source>
      <translation>默认模型</translation>
    </message>
    <message>
      <source>The density grid has cells of {size:g} m.</source>
      <translation>密度网格的单元大小为 {size:g} 米。</translation>
    </message>
    <message>
      <source>The download of uv is damaged. Run the set-up again.</source>
      <translation>下载的 uv 已损坏。请重新运行安装。</translation>
    </message>
    <message>
      <source>The edit could not be saved: {why}</source>
      <translation>无法保存编辑：{why}</translation>
    </message>
    <message>
      <source>The engine could not be installed:</source>
      <translation>无法安装引擎：</translation>
    </message>
    <message>
      <source>The engine has to be installed before the first map.</source>
      <translation>首次识别之前须先安装引擎。</translation>
    </message>
    <message>
      <source>The engine is ready.</source>
      <translation>引擎已就绪。</translation>
    </message>
    <message>
      <source>The engine stopped before it had finished (status {status}). The computer may have run out of memory. Run again; if it keeps happening, repair the engine with aftermap:setup.</source>
      <translation>引擎在完成前停止（状态 {status}）。可能是计算机内存不足。请重新运行；如果反复出现，请用 aftermap:setup 修复引擎。</translation>
    </message>
    <message>
      <source>The engine's Python</source>
      <translation>引擎的 Python</translation>
    </message>
    <message>
      <source>The extent lies outside {name}.</source>
      <translation>该范围在 {name} 之外。</translation>
    </message>
    <message>
      <source>The file given as {parameter} holds several layers. Name one, as in FILE|layername=NAME.</source>
      <translation>作为 {parameter} 的文件包含多个图层。请指定其中一个，写作 FILE|layername=NAME。</translation>
    </message>
    <message>
      <source>The ground that was looked at. Outside it, finding nothing means nothing.</source>
      <translation>已经查看的地面。在它之外，没有发现并不说明任何问题。</translation>
    </message>
    <message>
      <source>The index is the mean weight of a zone's graded buildings.</source>
      <translation>震害指数是分区内已定级建筑物的平均权重。</translation>
    </message>
    <message>
      <source>The layer holds no rupture traces.</source>
      <translation>该图层不含地表破裂迹线。</translation>
    </message>
    <message>
      <source>The layer is empty.</source>
      <translation>该图层为空。</translation>
    </message>
    <message>
      <source>The layers do not name the model that made them.</source>
      <translation>这些图层未注明生成它们的模型。</translation>
    </message>
    <message>
      <source>The model got worse</source>
      <translation>模型变差了</translation>
    </message>
    <message>
      <source>The model is a temporary file. Copy it elsewhere before you close QGIS.</source>
      <translation>模型是临时文件。请在关闭 QGIS 之前将其复制到别处。</translation>
    </message>
    <message>
      <source>The model learns from what you have reviewed, then replaces its answers for everything else.</source>
      <translation>模型先学习您已复核的内容，再重新给出其余所有对象的结果。</translation>
    </message>
    <message>
      <source>The next object, without deciding</source>
      <translation>下一个对象（不作决定）</translation>
    </message>
    <message>
      <source>The output would replace the input {name}. Choose another output.</source>
      <translation>输出会覆盖输入 {name}。请选择其他输出。</translation>
    </message>
    <message>
      <source>The output would replace the layer {name}, which is being edited. Choose another output.</source>
      <translation>输出会覆盖正在编辑的图层 {name}。请选择其他输出。</translation>
    </message>
    <message>
      <source>The package index has no uv {version} for this computer.</source>
      <translation>软件包索引中没有适用于本机的 uv {version}。</translation>
    </message>
    <message>
      <source>The previous object</source>
      <translation>上一个对象</translation>
    </message>
    <message>
      <source>The project must be a .qgz file, which can hold the layout's layers.</source>
      <translation>工程必须是 .qgz 文件，才能容纳布局的图层。</translation>
    </message>
    <message>
      <source>The report is ready. Its layout is in Project ▸ Layouts.</source>
      <translation>报告已生成。其布局位于“工程 ▸ 布局”。</translation>
    </message>
    <message>
      <source>The results lie outside the orthophoto {name}. Choose the one that they were mapped from.</source>
      <translation>结果位于正射影像 {name} 之外。请选择识别时所用的影像。</translation>
    </message>
    <message>
      <source>The whole orthophoto</source>
      <translation>整幅正射影像</translation>
    </message>
    <message>
      <source>The worst buildings</source>
      <translation>破坏最重的建筑物</translation>
    </message>
    <message>
      <source>The {shown} of {count:,} zones with the most severe and collapsed buildings.</source>
      <translation>{count:,} 个分区中严重破坏和倒塌建筑物最多的 {shown} 个。</translation>
    </message>
    <message>
      <source>This building has no grade yet. Give it one, or reject it.</source>
      <translation>该建筑物尚未定级。请给出等级，或将其剔除。</translation>
    </message>
    <message>
      <source>This bundle needs Python {version}.</source>
      <translation>此离线包需要 Python {version}。</translation>
    </message>
    <message>
      <source>This layer will first be saved to a GeoPackage.</source>
      <translation>该图层将先保存为 GeoPackage。</translation>
    </message>
    <message>
      <source>Title</source>
      <translation>标题</translation>
    </message>
    <message>
      <source>Tolerance for lines (m)</source>
      <translation>线的容差（米）</translation>
    </message>
    <message>
      <source>Total</source>
      <translation>合计</translation>
    </message>
    <message>
      <source>Total length</source>
      <translation>总长度</translation>
    </message>
    <message>
      <source>Trace surface ruptures</source>
      <translation>追踪地表破裂</translation>
    </message>
    <message>
      <source>Trace surface ruptures if the imagery is fine enough</source>
      <translation>影像分辨率足够时追踪地表破裂</translation>
    </message>
    <message>
      <source>Trace surface ruptures…</source>
      <translation>追踪地表破裂…</translation>
    </message>
    <message>
      <source>Traced by Aftermap, or mapped by hand.</source>
      <translation>由 Aftermap 追踪，或人工绘制。</translation>
    </message>
    <message>
      <source>Traces</source>
      <translation>迹线数</translation>
    </message>
    <message>
      <source>Traces by length (m)</source>
      <translation>各长度的迹线数（米）</translation>
    </message>
    <message>
      <source>Traces open cracks in the ground as lines, each with its length, strike, width and confidence. The pixels must be 10 cm or finer.
Cracks from any cause are traced, and those under plants or in shadow can be missed. Check the result with the review panel before you hand it on.
The assessed area shows which ground was looked at.</source>
      <translation>将地面上张开的裂缝追踪为线，并给出每条线的长度、走向、宽度和置信度。像元大小须为 10 厘米或更小。
任何成因的裂缝都会被追踪，植被下或阴影中的裂缝可能漏检。交付前请用复核面板检查结果。
已评估区域表示哪些地面已经查看。</translation>
    </message>
    <message>
      <source>Tracing them needs pixels of {limit:g} cm or finer.</source>
      <translation>追踪地表破裂需要 {limit:g} 厘米或更小的像元。</translation>
    </message>
    <message>
      <source>Train a model on your labels</source>
      <translation>用您的标注训练模型</translation>
    </message>
    <message>
      <source>Train afresh</source>
      <translation>从头训练</translation>
    </message>
    <message>
      <source>Undo (Z)</source>
      <translation>撤销 (Z)</translation>
    </message>
    <message>
      <source>Use an offline bundle…</source>
      <translation>使用离线包…</translation>
    </message>
    <message>
      <source>Use this Python</source>
      <translation>使用此 Python</translation>
    </message>
    <message>
      <source>W</source>
      <translation>西</translation>
    </message>
    <message>
      <source>Waiting for another set-up to finish.</source>
      <translation>正在等待另一个安装过程结束。</translation>
    </message>
    <message>
      <source>Web pages</source>
      <translation>网页</translation>
    </message>
    <message>
      <source>Weight</source>
      <translation>权重</translation>
    </message>
    <message>
      <source>Weights of the damage index</source>
      <translation>震害指数的权重</translation>
    </message>
    <message>
      <source>What other values mean</source>
      <translation>其他取值的含义</translation>
    </message>
    <message>
      <source>Width along strike</source>
      <translation>沿走向的宽度</translation>
    </message>
    <message>
      <source>Window along strike (m)</source>
      <translation>沿走向的窗口（米）</translation>
    </message>
    <message>
      <source>Windows of {size:g} m would make more than {limit:,} of them. Choose a longer window.</source>
      <translation>{size:g} 米的窗口会超过 {limit:,} 个。请选择更长的窗口。</translation>
    </message>
    <message>
      <source>Without buildings, no KMZ or CSV is written.</source>
      <translation>没有建筑物，因此不生成 KMZ 或 CSV。</translation>
    </message>
    <message>
      <source>Worst buildings</source>
      <translation>破坏最重的建筑物</translation>
    </message>
    <message>
      <source>Write an offline bundle</source>
      <translation>制作离线包</translation>
    </message>
    <message>
      <source>Wrong grade</source>
      <translation>等级错误</translation>
    </message>
    <message>
      <source>Your own classes</source>
      <translation>自定义类别</translation>
    </message>
    <message>
      <source>Your own model</source>
      <translation>您自己的模型</translation>
    </message>
    <message>
      <source>ZIP files</source>
      <translation>ZIP 文件</translation>
    </message>
    <message>
      <source>Zone</source>
      <translation>分区</translation>
    </message>
    <message>
      <source>Zone {number}: {length} long, median width {median}, greatest {greatest}</source>
      <translation>破裂带 {number}：长 {length}，宽度中位数 {median}，最大宽度 {greatest}</translation>
    </message>
    <message>
      <source>Zones that were not assessed at all: {count:,}.</source>
      <translation>完全未评估的分区：{count:,} 个。</translation>
    </message>
    <message>
      <source>Zones with these classes get no damage index until you give them weights: {classes}.</source>
      <translation>含有以下类别的分区，在您给出其权重之前没有震害指数：{classes}。</translation>
    </message>
    <message>
      <source>Zones, such as villages</source>
      <translation>分区（如村庄）</translation>
    </message>
    <message>
      <source>`confidence` was calibrated on Ludian and Banepa, and is too high on imagery unlike them.</source>
      <translation>置信度是在鲁甸和巴内帕的数据上校准的，在与之不同的影像上会偏高。</translation>
    </message>
    <message>
      <source>`confidence` was calibrated on drawn and road cracks. It is too high where a survey holds few cracks or none.</source>
      <translation>置信度是在合成裂缝和路面裂缝上校准的，在裂缝很少或没有裂缝的测区会偏高。</translation>
    </message>
    <message>
      <source>auto: CUDA if there is an NVIDIA card. cpu: the smallest. standard: the package index's own.</source>
      <translation>auto：有 NVIDIA 显卡时使用 CUDA。cpu：体积最小。standard：软件包索引自带的版本。</translation>
    </message>
    <message>
      <source>confidence {share}</source>
      <translation>置信度 {share}</translation>
    </message>
    <message>
      <source>cut by the edge of the imagery</source>
      <translation>被影像边缘截断</translation>
    </message>
    <message>
      <source>it came out incomplete</source>
      <translation>写出的内容不完整</translation>
    </message>
    <message>
      <source>km</source>
      <translation>千米</translation>
    </message>
    <message>
      <source>labelme or COCO folder</source>
      <translation>labelme 或 COCO 文件夹</translation>
    </message>
    <message>
      <source>m</source>
      <translation>米</translation>
    </message>
    <message>
      <source>strike {degrees:.0f}°</source>
      <translation>走向 {degrees:.0f}°</translation>
    </message>
    <message>
      <source>{area} assessed</source>
      <translation>已评估 {area}</translation>
    </message>
    <message>
      <source>{count:,} buildings count. {others:,} were rejected, mapped twice or without an outline.</source>
      <translation>计入 {count:,} 栋建筑物。另有 {others:,} 栋已剔除、重复或没有轮廓。</translation>
    </message>
    <message>
      <source>{count:,} buildings lie in no zone.</source>
      <translation>{count:,} 栋建筑物不在任何分区内。</translation>
    </message>
    <message>
      <source>{count:,} objects were mapped again; Undo takes that back. The new model is {path}</source>
      <translation>已重新识别 {count:,} 个对象，可以撤销。新模型为 {path}</translation>
    </message>
    <message>
      <source>{done:,} of {total:,} reviewed</source>
      <translation>已复核 {done:,} / {total:,}</translation>
    </message>
    <message>
      <source>{layer} cannot be edited. Is its file read-only?</source>
      <translation>无法编辑 {layer}。其文件是否为只读？</translation>
    </message>
    <message>
      <source>{layer} has no CRS. Its scale is taken from area_m2 or length_m, or else as metres.</source>
      <translation>{layer} 没有坐标系。其比例按 area_m2 或 length_m 推算，否则按米计。</translation>
    </message>
    <message>
      <source>{layer} has no field named damage, so it is not a layer of graded buildings.</source>
      <translation>{layer} 没有名为 damage 的字段，因此不是已定级的建筑物图层。</translation>
    </message>
    <message>
      <source>{layer} has no field named {field}.</source>
      <translation>{layer} 没有名为 {field} 的字段。</translation>
    </message>
    <message>
      <source>{low}–{high}% severe or collapsed</source>
      <translation>严重破坏或倒塌 {low}–{high}%</translation>
    </message>
    <message>
      <source>{name} cannot be opened as a raster.</source>
      <translation>无法将 {name} 作为栅格打开。</translation>
    </message>
    <message>
      <source>{name} does not state its resolution. Results hold only if its imagery is fine enough.</source>
      <translation>{name} 未说明其分辨率。只有影像足够清晰时结果才可靠。</translation>
    </message>
    <message>
      <source>{name} failed or gave a blank picture for the area {area}. Check the connection and the layer's highest zoom level, or keep the extent or mask inside the imagery.</source>
      <translation>{name} 在区域 {area} 请求失败或返回空白图像。请检查网络连接和图层的最大缩放级别，或将范围、掩膜限制在影像之内。</translation>
    </message>
    <message>
      <source>{name} holds reviewed work, which is never replaced. Choose another output.</source>
      <translation>{name} 含有已复核的成果，不会被覆盖。请选择其他输出。</translation>
    </message>
    <message>
      <source>{name} is a GeoTIFF, so end its name in .tif.</source>
      <translation>{name}是 GeoTIFF，文件名请以 .tif 结尾。</translation>
    </message>
    <message>
      <source>{name} is a layer that Aftermap did not make. Choose another output or layer name.</source>
      <translation>{name} 不是 Aftermap 生成的图层。请选择其他输出或图层名称。</translation>
    </message>
    <message>
      <source>{name} is no Aftermap bundle, or is damaged.</source>
      <translation>{name} 不是 Aftermap 离线包，或已损坏。</translation>
    </message>
    <message>
      <source>{name} is no layer of errors, and is not replaced. Choose another output or layer name.</source>
      <translation>{name} 不是错误图层，不会被覆盖。请选择其他输出或图层名称。</translation>
    </message>
    <message>
      <source>{name} is not drawn as an RGB image.</source>
      <translation>{name} 未以 RGB 影像方式显示。</translation>
    </message>
    <message>
      <source>{name} is the open project. Choose another file.</source>
      <translation>{name} 是当前打开的工程。请选择其他文件。</translation>
    </message>
    <message>
      <source>{name} was made by another version of Aftermap.</source>
      <translation>{name} 由其他版本的 Aftermap 制作。</translation>
    </message>
    <message>
      <source>{name} was made for another kind of computer: {platform}.</source>
      <translation>{name} 是为另一类计算机制作的：{platform}。</translation>
    </message>
    <message>
      <source>{number:,} of {total:,}</source>
      <translation>第 {number:,} 个，共 {total:,} 个</translation>
    </message>
    <message>
      <source>{parameter} needs a layer of lines, which {layer} is not.</source>
      <translation>{parameter} 需要线图层，而 {layer} 不是。</translation>
    </message>
    <message>
      <source>{parameter} needs a layer of polygons, which {layer} is not.</source>
      <translation>{parameter} 需要多边形图层，而 {layer} 不是。</translation>
    </message>
    <message>
      <source>{python} cannot run the engine, so a private environment is built: {reason}</source>
      <translation>{python} 无法运行引擎，因此将创建专用环境：{reason}</translation>
    </message>
    <message>
      <source>{share}% are shorter than</source>
      <translation>{share}% 短于</translation>
    </message>
    <message>
      <source>{size:.3g} cm pixels</source>
      <translation>像元 {size:.3g} 厘米</translation>
    </message>
    <message>
      <source>{subject}: {done:,} of {total:,} reviewed ({share}).</source>
      <translation>{subject}：共 {total:,} 个，已复核 {done:,} 个 ({share})。</translation>
    </message>
    <message>
      <source>{suffix} is no vector format that QGIS writes.</source>
      <translation>{suffix} 不是 QGIS 能写入的矢量格式。</translation>
    </message>
    <message>
      <source>{} wide</source>
      <translation>宽 {}</translation>
    </message>
  </context>
</TS>
