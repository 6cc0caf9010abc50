"""What the default rupture model's card says, apart from its settings and scores."""

from ...cards import Card
from ...schema import RUPTURES
from .common import GROUND_CREDIT

CALIBRATION = (
    "Thresholds and the calibration of `confidence` were fitted on held-out data with drawn cracks: two ground sites "
    "(Brighton and Garfield), one pavement frame in seven, and the eastern 15% of each town."
)
TRAINING = [
    "**No labelled real rupture was available to train on.** The network (0.36 M parameters, no pretrained part) "
    "learned from cracks drawn on photographs of sound ground, and from real cracks in asphalt. It was taught to "
    "ignore towns, and drawn wires, ruts, crop rows, stones, shrubs, straw, trails, shadows and stains. Ground that "
    "caused false alarms was shown again. The bundled weights are a checkpoint after about 8,700 steps of 12 crops "
    "(11 minutes of one CPU core). The drawing was revised several times during that run and after it. The recipe "
    "uses its last form throughout and has not been run to its end, so a retrained model will score differently.",
    CALIBRATION,
    "The evaluation data was never trained on, and no threshold was fitted to it, but its scores are no blind test "
    "and flatter the model. Ten candidates were scored on it, and this one was chosen for its scores: a checkpoint "
    "6,000 steps later reached an outcrop F1 of only 0.76. Its images and errors were looked at, which led to changes "
    "in the drawn cracks and lookalikes, in the tracing, and in the rule that picks the thresholds. The Ridgecrest "
    "traces are model-labelled, and cover only 54 m of one rupture.",
]

CREDITS = [
    GROUND_CREDIT,
    "Road cracks: UAV-CrackX (Shan et al. 2024, 2025). No licence stated.",
    "Banepa and Zanzibar: OpenAerialMap imagery through HOTOSM. Part of Banepa (hotosm/fAIr-models) is CC BY 4.0. No "
    "licence is stated for its north block (kshitijrajsharma/swinv2-mask2former-drone), its east "
    "(hotosm/fAIr-models) or Zanzibar (hotosm/fAIr-utilities). Roof outlines © OpenStreetMap contributors, ODbL.",
    "Namie: © Namie Town, CrisisMappers Japan/DRONEBIRD, CC BY 4.0.",
    "Ludian: Ci, Liu and Wang 2019, Remote Sensing 11(23), 2858, through city292/build_assessment. No licence stated.",
    "For scores only: the outcrop, from ALSA (Tamminen and Ovaskainen, MIT); Ridgecrest (Pierce et al. 2020, through "
    "Neotectonic, no licence stated); sound ground from DREAMS-lab/unet, vesnikos/Swindale-UAV-Images and "
    "georkara/BaleUAVision (no licence stated); Open AI Tanzania (through Oslandia/deeposlandia, MIT).",
]

LIMITS = [
    "It finds dark, open cracks. Scarps without a shadow, mole tracks, crumbled zones and cracks under plants, water "
    "or deep shade are missed, so an empty map does not show that the ground is unbroken.",
    "It cannot tell what opened a crack: rock joints, old road cracks, drying cracks and landslide cracks are traced "
    "too.",
    "Cracks shorter than 12 pixels or much narrower than one are missed, and so are openings wider than about 40 "
    "pixels. At 10 cm only the larger fissures of a rupture show.",
    "Straight, even cracks, and cracks that run close side by side, may be taken for wires or ruts and left out.",
    "Gaps between boulders and in rubble, trails, and thin shadows of banks and eaves can give false lines.",
    "`confidence` was calibrated on drawn and road cracks. It is too high where a survey holds few cracks or none.",
]

CARD = Card(
    name="ruptures",
    version="1.1",
    task=RUPTURES,
    architecture="cracknet",
    classes=["crack"],
    pixel_m=[0.008, 0.1],
    coarsest_m=0.12,
    training="\n\n".join(TRAINING),
    credits=CREDITS,
    limits=LIMITS,
)
