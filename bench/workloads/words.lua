-- Makes a text, counts its words, sorts them and builds a tree of them, ROUNDS times over.
local function text_of(seed)
  local words = {}
  for index = 1, 10000 do
    seed = (seed * 1103515245 + 12345) % 2147483648
    words[index] = string.format("w%x", seed // 65536 % 3000)
  end
  return table.concat(words, " ")
end

local function tree_of(words, first, last)
  if first > last then return nil end
  local middle = (first + last) // 2
  return {word = words[middle]:upper(), left = tree_of(words, first, middle - 1),
          right = tree_of(words, middle + 1, last)}
end

local total = 0
for round = 1, tonumber(arg[1]) do
  local counts, words = {}, {}
  for word in text_of(round):gmatch("%w+") do
    if not counts[word] then words[#words + 1] = word end
    counts[word] = (counts[word] or 0) + 1
  end
  table.sort(words, function(a, b) return counts[a] > counts[b] or (counts[a] == counts[b] and a < b) end)
  total = total + counts[words[1]] + #tree_of(words, 1, #words).word
end
print(total)
