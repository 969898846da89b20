// How many papers have a set-up with each range of accelerators. A TPU's count may be of cores.
MATCH (p:Paper)-[:RAN_ON]->(s:Setup)
WHERE s.count IS NOT NULL AND s.kind <> 'cpu'
WITH p, s.count AS n
RETURN CASE WHEN n <= 2 THEN n WHEN n <= 4 THEN 3 WHEN n <= 8 THEN 5 WHEN n <= 16 THEN 9
            WHEN n <= 64 THEN 17 WHEN n <= 256 THEN 65 ELSE 257 END AS at_least,
       CASE WHEN n <= 2 THEN n WHEN n <= 4 THEN 4 WHEN n <= 8 THEN 8 WHEN n <= 16 THEN 16
            WHEN n <= 64 THEN 64 WHEN n <= 256 THEN 256 END AS at_most,
       count(DISTINCT p) AS papers
ORDER BY at_least
