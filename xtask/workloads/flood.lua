-- The distance to each open cell of a walled square of side SIZE, from a start that moves.
local common, ffi = require("common"), require("ffi")

return function(SIZE)
  local CELLS = SIZE * SIZE
  local walls, distances = ffi.new("bool[?]", CELLS), ffi.new("int32_t[?]", CELLS)
  local queue, seed, reached = ffi.new("int32_t[?]", CELLS), 1, 0
  for cell = 0, CELLS - 1 do
    seed = common.random(seed)
    local is_edge = cell < SIZE or cell >= CELLS - SIZE or cell % SIZE == 0 or cell % SIZE == SIZE - 1
    walls[cell] = is_edge or seed % 4 == 0
  end

  local function visit(cell, distance, length)
    if walls[cell] or distances[cell] >= 0 then
      return length
    end
    distances[cell], queue[length] = distance, cell
    return length + 1
  end

  local function step()
    seed = common.random(seed)
    local start = (1 + seed % (SIZE - 2)) * SIZE + 1 + math.floor(seed / SIZE) % (SIZE - 2)
    ffi.fill(distances, CELLS * 4, 0xff)
    distances[start], queue[0] = 0, start
    local head, length = 0, 1
    while head < length do
      local cell = queue[head]
      local distance = distances[cell] + 1
      length = visit(cell + 1, distance, length)
      length = visit(cell - 1, distance, length)
      length = visit(cell + SIZE, distance, length)
      length = visit(cell - SIZE, distance, length)
      head = head + 1
    end
    reached = reached + length
  end

  local function checksum()
    local sum = reached
    for cell = 0, CELLS - 1 do
      sum = common.mix(sum, distances[cell])
    end
    return sum
  end

  return step, checksum
end
