# It needs a secret named crumple, with the keys admin-token and token-key. See docs/guides/operating.md.
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: crumple
spec:
  replicas: 2
  scheduling: Packed
  template:
    spec:
      container: crumple
      ports:
        - { name: game, portPolicy: Dynamic, containerPort: 7777, protocol: UDP }
      health: { initialDelaySeconds: 10, periodSeconds: 5, failureThreshold: 3 }
      counters:
        # The server keeps both numbers up to date.
        sessions: { count: 0, capacity: 8 }
      template:
        metadata:
          annotations: { prometheus.io/scrape: "true", prometheus.io/port: "8080" }
        spec:
          terminationGracePeriodSeconds: 120
          securityContext: { fsGroup: 10001, seccompProfile: { type: RuntimeDefault } }
          containers:
            - name: crumple
              image: crumple
              args:
                - --no-resume
                - --max-sessions=8
                - --idle-timeout=120
                - --admin-token-file=/secrets/admin-token
                - --key-file=/secrets/token-key
              resources:
                requests: { cpu: "2", memory: 1Gi }
                limits: { cpu: "2", memory: 1Gi }
              securityContext:
                runAsNonRoot: true
                readOnlyRootFilesystem: true
                allowPrivilegeEscalation: false
                capabilities: { drop: [ALL] }
              volumeMounts:
                - { name: data, mountPath: /data }
                - { name: secrets, mountPath: /secrets, readOnly: true }
          volumes:
            - { name: data, emptyDir: {} }
            - { name: secrets, secret: { secretName: crumple } }
