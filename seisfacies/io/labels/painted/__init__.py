"""Labels that give samples their class: masks, label cubes and classified points."""
