-- SIZE ships on an old machine: fixed point for motion, and ones' complement for chance.
local bit, common, ffi = require("bit"), require("common"), require("ffi")
local band, bor, bxor, lshift, rshift = bit.band, bit.bor, bit.bxor, bit.lshift, bit.rshift
local floor = math.floor

ffi.cdef("typedef struct { int32_t x, y, heading, luck; } ship;")

-- A trace gives up after 15 tail calls unless it is told otherwise.
require("jit").opt.start("loopunroll=200")

local ONE, MASK, SIGN = 65536, 0x3ffff, 0x20000
local PI = 3.140625 * ONE

-- No product here is too large for a Lua number to hold exactly.
local function times(a, b)
  return floor(a * b / ONE)
end

-- The carry comes round, and the sum is never -0.
local function add(a, b)
  return (a + b) % MASK
end

local function shuffle(luck)
  return add(bxor(bor(rshift(luck, 1), lshift(band(luck, 1), 17)), 0x1dbb8), 0x1dbb9)
end

local function normalize(angle)
  if angle > PI then
    return angle - PI * 2
  elseif angle < -PI then
    return angle + PI * 2
  end
  return angle
end

local function term(square, weight, rest)
  return ONE - times(times(square, weight), rest)
end

local function series(square)
  local inner = term(square, 0.0234375 * ONE, term(square, 0.013671875 * ONE, ONE))
  return term(square, 0.166015625 * ONE, term(square, 0.05078125 * ONE, inner))
end

local function sine(angle)
  return times(angle, series(times(angle, angle)))
end

local function cosine(angle)
  return sine(normalize(angle + PI / 2))
end

local function thrust(heading, power)
  return times(cosine(heading), power), times(sine(heading), power)
end

local function damp(value)
  return times(value, 0.96875 * ONE)
end

return function(SIZE)
  local ships, seed = ffi.new("ship[?]", SIZE), 1
  for i = 0, SIZE - 1 do
    seed = common.random(seed)
    ships[i].luck = seed % 131071
  end

  local function step()
    for i = 0, SIZE - 1 do
      local ship = ships[i]
      ship.luck = shuffle(shuffle(ship.luck))
      ship.heading = normalize(ship.heading + 0.25 * ONE - rshift(ship.luck, 17) * 0.375 * ONE)
      local dx, dy = thrust(ship.heading, 0.5 * ONE)
      ship.x, ship.y = damp(ship.x) + dx, damp(ship.y) + dy
    end
  end

  local function checksum()
    local sum = 0
    for i = 0, SIZE - 1 do
      local ship = ships[i]
      local magnitude = band(ship.luck, SIGN) ~= 0 and bxor(ship.luck, MASK) or ship.luck
      sum = common.mix(common.mix(sum, magnitude), ship.x + ship.y)
    end
    return sum
  end

  return step, checksum
end
