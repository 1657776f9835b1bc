SELECT dt, k, bm, bm2, sk, sk2, rb_to_array(bm) AS ids, rb_export(bm, 'roaring64') AS roaring, hll_export(sk, 'redis') AS redis
FROM (
  SELECT dt, k, rb_build(even) AS bm, rb_build(odd) AS bm2, hll_build(even) AS sk, hll_build(odd) AS sk2
  FROM (
    SELECT CAST(day / 2 AS INT) AS dt, ${key} AS k,
      IF(pmod(day, 2) = 0, ${id}, NULL) AS even, IF(pmod(day, 2) = 1, ${id}, NULL) AS odd
    FROM visits) v
  GROUP BY dt, k) c
