// How many papers ran on accelerators of each memory size. Unknown sizes are left out.
MATCH (p:Paper)-[:RAN_ON]->(s:Setup)
WHERE s.memory_gb IS NOT NULL AND s.kind <> 'cpu'
RETURN s.memory_gb AS memory_gb, count(DISTINCT p) AS papers
ORDER BY memory_gb
