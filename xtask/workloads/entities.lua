-- SIZE creatures in a state machine.
local bit, common, ffi = require("bit"), require("common"), require("ffi")

ffi.cdef("typedef struct { double x, y, vx, vy; int32_t energy, timer; uint8_t mood; } creature;")

local RESTING, ROAMING, HUNTING, FLEEING = 0, 1, 2, 3

local function glide(c, seconds)
  c.x, c.y = c.x + c.vx * seconds, c.y + c.vy * seconds
end

local function rest(c)
  c.energy = c.energy + 3
  if c.energy > 100 then
    c.mood, c.timer = ROAMING, 20 + bit.band(c.energy, 15)
  end
end

local function roam(c)
  glide(c, 0.125)
  c.timer = c.timer - 1
  if c.timer <= 0 then
    c.mood = HUNTING
  end
end

local function hunt(c, lure_x, lure_y)
  local dx, dy = lure_x - c.x, lure_y - c.y
  c.vx, c.vy = c.vx * 0.5 + dx * 0.25, c.vy * 0.5 + dy * 0.25
  glide(c, 0.25)
  c.energy = c.energy - 4
  if dx * dx + dy * dy < 25 or c.energy < 30 then
    c.mood, c.timer = FLEEING, 12
  end
end

local function flee(c)
  glide(c, -0.5)
  c.timer, c.energy = c.timer - 1, c.energy - 1
  if c.timer <= 0 then
    c.mood = RESTING
  end
end

return function(SIZE)
  local creatures, lure_x, lure_y, seed = ffi.new("creature[?]", SIZE), 50, 50, 1
  for i = 0, SIZE - 1 do
    seed = common.random(seed)
    local c = creatures[i]
    c.x, c.y, c.vx, c.vy = seed % 100, math.floor(seed / 100) % 100, seed % 7 - 3, seed % 5 - 2
    c.energy, c.timer = seed % 90, seed % 41
  end

  local function step()
    for i = 0, SIZE - 1 do
      local c = creatures[i]
      local mood = c.mood
      if mood == RESTING then
        rest(c)
      elseif mood == ROAMING then
        roam(c)
      elseif mood == HUNTING then
        hunt(c, lure_x, lure_y)
      else
        flee(c)
      end
    end
  end

  local function checksum()
    local sum = 0
    for i = 0, SIZE - 1 do
      sum = common.mix(common.mix(sum, creatures[i].energy), creatures[i].x * 1000)
    end
    return sum
  end

  return step, checksum
end
