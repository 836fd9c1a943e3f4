results.json:
  item_sizing: array
  item_sizing[]: object
  item_sizing[].dataset: string
  item_sizing[].items: number
  item_sizing[].of: number
  item_sizing[].calls_saved: number
  item_sizing[].widening: number
