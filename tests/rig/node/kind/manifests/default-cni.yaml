# kind insists on applying this file. The network itself is set in /etc/cni/net.d.
apiVersion: v1
kind: ConfigMap
metadata: {name: no-cni-to-install}
