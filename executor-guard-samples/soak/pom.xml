<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.github.executorguard</groupId>
    <artifactId>executor-guard-samples</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>soak</artifactId>
  <name>soak</name>
  <description>Sends pools 100 million tasks under a small heap, with every kind of trouble.</description>

  <properties>
    <sample.main>io.github.executorguard.soak.Soak</sample.main>
    <jvm.args>-Xmx128m</jvm.args>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.github.executorguard</groupId>
      <artifactId>executor-guard-core</artifactId>
    </dependency>
    <dependency>
      <groupId>io.micrometer</groupId>
      <artifactId>context-propagation</artifactId>
    </dependency>
    <dependency>
      <groupId>ch.qos.logback</groupId>
      <artifactId>logback-classic</artifactId>
    </dependency>
  </dependencies>
</project>
