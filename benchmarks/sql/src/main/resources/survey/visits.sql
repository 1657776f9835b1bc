SELECT CAST(pmod(xxhash64(id, 1), 30) AS INT) AS day,
  CAST(pow(100000, pmod(xxhash64(id, 2), 1000000007) / 1000000007D) AS INT) AS item,
  CAST(pmod(xxhash64(id, 4), 50) AS INT) AS country, pmod(xxhash64(id, 3), %d) AS user_id
FROM range(0, %d, 1, 16)
