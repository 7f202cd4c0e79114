# The console and the trust endpoint. Put an ingress with TLS in front of it.
apiVersion: v1
kind: Service
metadata:
  name: fixwatch
spec:
  selector: { app.kubernetes.io/name: fixwatch, app.kubernetes.io/component: console }
  ports:
    - { name: http, port: 9477, targetPort: http }
---
# Every pod, for Prometheus to discover as the job `fixwatch`.
apiVersion: v1
kind: Service
metadata:
  name: fixwatch-metrics
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: { app.kubernetes.io/name: fixwatch }
  ports:
    - { name: http, port: 9477, targetPort: http }
