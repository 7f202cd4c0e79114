# Correlation, sinks and the console. Each replica shows the whole fleet, and one at a time sends.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: fixwatch-console
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/name: fixwatch, app.kubernetes.io/component: console }
  template:
    metadata:
      labels: { app.kubernetes.io/name: fixwatch, app.kubernetes.io/component: console }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: fixwatch
          image: fixwatch
          args:
            [
              run,
              --stage,
              "correlate,notify,console",
              --topology,
              /etc/fixwatch/topology.yaml,
              --host,
              0.0.0.0,
              --port,
              "9477",
            ]
          envFrom:
            - configMapRef: { name: fixwatch-environment }
          ports:
            - { name: http, containerPort: 9477 }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            failureThreshold: 30
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            timeoutSeconds: 5
          resources:
            requests: { cpu: 250m, memory: 512Mi }
            limits: { memory: 2Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: topology, mountPath: /etc/fixwatch, readOnly: true }
            - { name: secrets, mountPath: /run/secrets/fixwatch, readOnly: true }
      volumes:
        - name: topology
          configMap: { name: fixwatch-topology }
        - name: secrets
          secret: { secretName: fixwatch }
