"""What the default building model's card says, apart from its settings and scores."""

from ...cards import Card
from ...schema import BUILDINGS, GRADES
from .common import GROUND_CREDIT

TRAINING = """\
Two networks with ImageNet encoders. A MobileNetV4 under a small feature pyramid draws the outlines and gives a first \
grade. It was trained on about 255,000 crops, in nearly three hours of one CPU core. A ConvNeXt then takes a second \
look at doubtful buildings. It was trained on 240,000 close-ups, in 40 minutes. Last, the layers that draw the \
outlines learned from 11,000 more crops, some with fallen blocks of flats drawn on them.

Real damage came from two earthquakes, Ludian 2014 and Yushu 2010. Three undamaged towns taught outlines, and were \
shown again with damage drawn on their roofs. Generated scenes added large roofs, roads, car parks, fields, tents, \
greenhouses and stony ground. The data was revised during training. The recipe uses its last form throughout and has \
been run only for a fraction of its length, so a retrained model will score differently.

The Ludian and Yushu grades are their authors', and the outlines are model-labelled, so mask scores there measure \
agreement with another model. Namie's outlines are model-labelled too.

Thresholds and the calibration of `confidence` were fitted on the eastern tenth of the Ludian and Banepa training \
data, which was held out. The evaluation data was never trained on, and no threshold was fitted to it, but its \
scores are no blind test. About thirty candidates were scored on it, with a Ludian mAP50 from 0.43 upwards, and \
the design was chosen by those scores. Errors on it and on unlabelled scenes, among them Hatay and Yangbi, guided \
what was drawn and which doubtful outlines are kept."""

CREDITS = [
    "Ludian and Yushu: Ci, Liu and Wang 2019, Remote Sensing 11(23), 2858, through city292/build_assessment. "
    "No licence stated.",
    "Banepa and Zanzibar: OpenAerialMap imagery through HOTOSM. Part of Banepa (hotosm/fAIr-models) is CC BY 4.0. No "
    "licence is stated for its north block (kshitijrajsharma/swinv2-mask2former-drone) or for Zanzibar "
    "(hotosm/fAIr-utilities). Outlines © OpenStreetMap contributors, ODbL.",
    "Namie: © Namie Town, CrisisMappers Japan/DRONEBIRD, CC BY 4.0. Part of it was labelled with the help of "
    "facebook/dinov2-small (Meta, Apache-2.0).",
    GROUND_CREDIT,
    "Encoders: timm/mobilenetv4_conv_small.e2400_r224_in1k and timm/convnext_atto.d2_in1k (R. Wightman, Apache-2.0), "
    "trained on ImageNet-1k.",
    "For scores only: Islahiye, from QuickQuakeBuildings (Sun, Wang and Eineder 2024; Maxar Open Data, CC BY-NC 4.0; "
    "footprints © OpenStreetMap contributors, ODbL); the Philippines (hotosm/fAIr-utilities, no licence stated); open "
    "ground from DREAMS-lab/unet, vesnikos/Swindale-UAV-Images and georkara/BaleUAVision (no licence stated).",
]

LIMITS = [
    "Grades describe damage that shows from above, and are no safety inspection. A pancaked building, or one with "
    "cracked walls, can look intact.",
    "It has seen real damage only on low-rise houses in western China. On the apartment blocks of Islahiye, by "
    "satellite, it misses many collapses and invents many. On a new event, review a sample and fine-tune.",
    "Neighbouring grades are often confused, most of all intact with slight and slight with severe.",
    "Sheds under about 15 m², large flat grey roofs and roofs cut by the imagery's edge are often missed. Houses that "
    "share walls may be merged, and large or many-winged roofs split.",
    "A flat field of rubble can be missed altogether, and a heap that spans several plots is not divided truly. Where "
    "footprints exist, grade those too.",
    "Paved yards, paddies, ponds, bridges, tents and greenhouses can be taken for buildings. Street markets, building "
    "sites, cluttered roofs and intricate roofs in satellite imagery can be taken for collapses.",
    "`confidence` was calibrated on Ludian and Banepa, and is too high on imagery unlike them.",
]

CARD = Card(
    name="buildings",
    version="1.2",
    task=BUILDINGS,
    architecture="roofnet",
    classes=list(GRADES),
    pixel_m=[0.2, 0.25],
    coarsest_m=0.55,
    options={"second_look": True},
    training=TRAINING,
    credits=CREDITS,
    limits=LIMITS,
)
