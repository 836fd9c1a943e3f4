# The words that conditioned generation draws its requirements from.
nouns: [anchor, balcony, basket, beetle, blanket, bridge, cabbage, candle, canyon, carpet, chimney, compass, cushion,
  desert, drawer, engine, feather, fence, ferry, forest, glacier, hammer, harbour, helmet, island, jacket, kettle, ladder,
  lantern, lemon, magnet, meadow, mirror, needle, orchard, parcel, pebble, pillow, pocket, puzzle, ribbon, saddle, shadow,
  spoon, statue, thunder, ticket, tunnel, violin, wallet]
verbs: [admires, arrives, bends, borrows, builds, carries, climbs, collects, counts, crosses, delivers, drifts, explains,
  fades, follows, gathers, greets, hides, invites, knocks, lifts, listens, measures, melts, notices, paints, polishes,
  promises, repairs, rescues, rolls, searches, shivers, sinks, spills, stretches, trembles, unlocks, wanders, wraps]
modifiers: [ancient, barely, bitter, boldly, brittle, calmly, clumsy, crooked, distant, eagerly, faintly, fragile, gently,
  golden, hastily, hollow, loyal, narrow, neatly, patiently, proudly, rarely, restless, rusty, seldom, silent, slippery,
  steadily, stubborn, warmly]
