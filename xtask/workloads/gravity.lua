-- SIZE stars, each pulled by all of them.
local common, ffi = require("common"), require("ffi")
local sqrt = math.sqrt

ffi.cdef("typedef struct { double x, y, vx, vy, mass; } star;")

local STEP = 0.01

local function pull(x, y, source)
  local dx, dy = source.x - x, source.y - y
  local squared = dx * dx + dy * dy + 0.5
  local scale = source.mass / (squared * sqrt(squared))
  return dx * scale, dy * scale
end

return function(SIZE)
  local stars, seed = ffi.new("star[?]", SIZE), 1
  for i = 0, SIZE - 1 do
    seed = common.random(seed)
    stars[i].x, stars[i].y, stars[i].mass = seed % 1000, math.floor(seed / 1000) % 1000, 1 + seed % 9
  end

  local function step()
    for i = 0, SIZE - 1 do
      local star = stars[i]
      local x, y, total_x, total_y = star.x, star.y, 0, 0
      for j = 0, SIZE - 1 do
        local force_x, force_y = pull(x, y, stars[j])
        total_x, total_y = total_x + force_x, total_y + force_y
      end
      star.vx, star.vy = star.vx + total_x * STEP, star.vy + total_y * STEP
    end
    for i = 0, SIZE - 1 do
      local star = stars[i]
      star.x, star.y = star.x + star.vx * STEP, star.y + star.vy * STEP
    end
  end

  local function checksum()
    local sum = 0
    for i = 0, SIZE - 1 do
      sum = common.mix(sum, (stars[i].x + stars[i].y) * 1000000)
    end
    return sum
  end

  return step, checksum
end
