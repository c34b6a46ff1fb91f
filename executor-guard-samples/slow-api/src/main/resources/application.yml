server:
  address: 127.0.0.1
  port: 0
  shutdown: immediate
  tomcat:
    # Each simulated client keeps its one connection.
    max-keep-alive-requests: -1
spring:
  main:
    banner-mode: "off"
logging:
  level:
    root: error
