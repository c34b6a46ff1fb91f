<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.github.executorguard</groupId>
    <artifactId>executor-guard-samples</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>slow-api</artifactId>
  <name>slow-api</name>
  <description>Shows a slow API beside a fast one, on four kinds of pool.</description>

  <properties>
    <sample.main>io.github.executorguard.samples.slowapi.SlowApi</sample.main>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.github.executorguard</groupId>
      <artifactId>executor-guard-spring-boot-starter</artifactId>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-web</artifactId>
    </dependency>
    <dependency>
      <groupId>io.github.resilience4j</groupId>
      <artifactId>resilience4j-bulkhead</artifactId>
      <version>2.4.0</version>
    </dependency>
  </dependencies>
</project>
