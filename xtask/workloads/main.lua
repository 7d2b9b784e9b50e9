-- Runs a workload for some ticks, and prints its checksum: luajit main.lua NAME TICKS SIZE
local step, checksum = require(arg[1])(tonumber(arg[3]))
for _ = 1, tonumber(arg[2]) do
  step()
end
print(string.format("%d", checksum()))
