-- What the workloads share.
local common = {}

function common.random(seed)
  return seed * 16807 % 2147483647
end

-- A fraction is dropped first.
function common.mix(sum, value)
  return (sum * 31 + math.floor(math.abs(value))) % 1000000007
end

return common
