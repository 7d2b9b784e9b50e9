-- Conway's Life on a square of side SIZE, whose edges meet.
local bit, common, ffi = require("bit"), require("common"), require("ffi")

return function(SIZE)
  local cells, next_cells, seed = ffi.new("uint8_t[?]", SIZE * SIZE), ffi.new("uint8_t[?]", SIZE * SIZE), 1
  for i = 0, SIZE * SIZE - 1 do
    seed = common.random(seed)
    cells[i] = seed % 3 == 0 and 1 or 0
  end

  local function three(row, left, x, right)
    return cells[row + left] + cells[row + x] + cells[row + right]
  end

  local function step()
    for y = 0, SIZE - 1 do
      local above, row, below = (y + SIZE - 1) % SIZE * SIZE, y * SIZE, (y + 1) % SIZE * SIZE
      for x = 0, SIZE - 1 do
        local left, right = x > 0 and x - 1 or SIZE - 1, x < SIZE - 1 and x + 1 or 0
        local own = cells[row + x]
        local count = three(above, left, x, right) + three(row, left, x, right) + three(below, left, x, right) - own
        -- A branch that cannot be predicted costs a trace far more than this does.
        next_cells[row + x] = bit.band(bit.rshift(8, bit.bor(count, own)), 1)
      end
    end
    cells, next_cells = next_cells, cells
  end

  local function checksum()
    local sum = 0
    for i = 0, SIZE * SIZE - 1 do
      sum = common.mix(sum, cells[i])
    end
    return sum
  end

  return step, checksum
end
