-- Up to SIZE rocks. Those that touch are removed, and others take their place.
local common, ffi = require("common"), require("ffi")

ffi.cdef("typedef struct { double x, y, vx, vy, radius; bool is_hit; } rock;")

local FIELD = 2000

local function touch(a, b)
  local dx, dy, reach = a.x - b.x, a.y - b.y, a.radius + b.radius
  return dx * dx + dy * dy < reach * reach
end

local function tumble(rock)
  local x, y = rock.x + rock.vx, rock.y + rock.vy
  rock.x, rock.y, rock.is_hit = x, y, x < 0 or x > FIELD or y < 0 or y > FIELD
end

return function(SIZE)
  local rocks, seed, hits = ffi.new("rock[?]", SIZE), 1, 0

  local function spawn(count)
    for i = count, SIZE - 1 do
      seed = common.random(seed)
      local rock = rocks[i]
      rock.x, rock.y = seed % 2000, math.floor(seed / 2000) % 2000
      rock.vx, rock.vy, rock.radius, rock.is_hit = seed % 7 - 3, seed % 11 - 5, 2 + seed % 3, false
    end
  end

  local function step()
    for i = 0, SIZE - 1 do
      local rock = rocks[i]
      for j = 0, i - 1 do
        if touch(rock, rocks[j]) then
          rock.is_hit, rocks[j].is_hit, hits = true, true, hits + 1
        end
      end
    end
    local kept = 0
    for i = 0, SIZE - 1 do
      if not rocks[i].is_hit then
        tumble(rocks[i])
        rocks[kept], kept = rocks[i], kept + 1
      end
    end
    spawn(kept)
  end

  local function checksum()
    local sum = hits
    for i = 0, SIZE - 1 do
      sum = common.mix(sum, rocks[i].x)
    end
    return sum
  end

  spawn(0)
  return step, checksum
end
