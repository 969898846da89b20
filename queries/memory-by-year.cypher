// How many papers of each year ran on devices of each memory size. Unknown sizes are left out.
MATCH (p:Paper)-[:RAN_ON]->(s:Setup)
WHERE s.memory_gb IS NOT NULL
RETURN p.year AS year, s.memory_gb AS memory_gb, count(DISTINCT p) AS papers
ORDER BY coalesce(year, 0), memory_gb
