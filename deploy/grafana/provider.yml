apiVersion: 1
providers:
  - name: fixwatch
    options:
      path: /etc/fixwatch
