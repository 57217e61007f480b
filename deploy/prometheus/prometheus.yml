global:
  scrape_interval: 15s
  evaluation_interval: 15s
rule_files: [alerts.yml]
# Compose's DNS answers with every replica of a service, so scaled workers are found too.
scrape_configs:
  - job_name: crosstrace-gateway
    dns_sd_configs: [{names: [gateway], type: A, port: 8000}]
  - job_name: crosstrace-extraction
    dns_sd_configs: [{names: [extraction], type: A, port: 8000}]
  - job_name: crosstrace-language_id
    dns_sd_configs: [{names: [language-id], type: A, port: 8000}]
  - job_name: crosstrace-translation
    dns_sd_configs: [{names: [translation], type: A, port: 8000}]
  - job_name: crosstrace-indexing
    dns_sd_configs: [{names: [indexing], type: A, port: 8000}]
  - job_name: crosstrace-retrieval
    dns_sd_configs: [{names: [retrieval], type: A, port: 8000}]
  - job_name: crosstrace-classification
    dns_sd_configs: [{names: [classification], type: A, port: 8000}]
  - job_name: crosstrace-merge
    dns_sd_configs: [{names: [merge], type: A, port: 8000}]
