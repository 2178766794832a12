"""The headings of a table's columns, as `name_key` folds them, the preferred one first."""

DEPTH = "depth dept md depthmd measureddepth dep tdep mdepth 深度 井深 глубина tvd"
WELL = (
    "well wellname wellbore wellborename borehole boreholename wellid wellno boreholeid holeid "
    "bhid 井名 井号 скважина"
)
UWI = "uwi api apinumber uniquewellid"
TOP = "top topdepth depthtop topmd mdtop from depthfrom fromdepth start 顶深 кровля"
BASE = (
    "base bottom basedepth bottomdepth depthbase depthbottom basemd mdbase bottommd bot to "
    "depthto todepth end stop 底深 подошва"
)
LITHOLOGY = "lithology lith litho facies lithofacies rocktype rock class label 岩性 литология"
SHIFT = "shift depthshift coreshift coretologshift"
UNIT = "depthunit unit units"
