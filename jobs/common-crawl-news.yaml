# Parse one language's articles in one month of Common Crawl's news. Its bucket is in us-east-1, and
# answers only signed requests, so the nodes' roles need s3:ListBucket and s3:GetObject on it.
#   rayem submit jobs/common-crawl-news.yaml --address URL --set month=2024/05 --set out=s3://BUCKET/cc-news
vars:
  crawl: s3://commoncrawl/crawl-data/CC-NEWS
  month:
  out:
  language: en
cluster:
  workers: 1:1000
steps:
  - parse:
      inputs: $crawl/$month/*.warc.gz
      out: $out/$month
      where: language=$language
      format: parquet
      shard_mb: 4
