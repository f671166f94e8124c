kind: ConfigMap
metadata: {name: m}
data:
  a.json: |
    {"defaultAction": "SCMP_ACT_LOG", "syscalls": [{"names": ["kill", "raed"], "action": "SCMP_ACT_ERRNO"}]}
  b: '{"defaultAction": "SCMP_ACT_LOG", "syscalls": [{"names": ["kill", "raed"], "action": "SCMP_ACT_ERRNO"}]}'
  c: "{\"defaultAction\": \"SCMP_ACT_LOG\", \"syscalls\": [{\"names\": [\"kill\", \"raed\"], \"action\": \"SCMP_ACT_ERRNO\"}]}"
  d: H4sIAAAAAAACA6tWSklNSyzNKXFMLsnMz1OyUlAKdvYNiHd0Don38XdX0lFQKq4sTk7MySkGykVXK+Ul5qaCmUrZmTk5IPmixNQUpVggIxHTCNegID9/pdrYWgCF4IehaAAAAA==
  e: echo '{"action":"SCMP_ACT_LOG"}'
files:
- path: /a/f.json
  source: data:,%7B%22defaultAction%22%3A%20%22SCMP_ACT_LOG%22%2C%20%22syscalls%22%3A%20%5B%7B%22names%22%3A%20%5B%22kill%22%2C%20%22raed%22%5D%2C%20%22action%22%3A%20%22SCMP_ACT_ERRNO%22%7D%5D%7D
