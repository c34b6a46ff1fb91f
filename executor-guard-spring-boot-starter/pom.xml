<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.github.executorguard</groupId>
    <artifactId>executor-guard-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>executor-guard-spring-boot-starter</artifactId>
  <name>executor-guard-spring-boot-starter</name>
  <description>Declares executor-guard pools from Spring Boot configuration.</description>

  <dependencies>
    <dependency>
      <groupId>io.github.executorguard</groupId>
      <artifactId>executor-guard-core</artifactId>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-autoconfigure</artifactId>
    </dependency>
  </dependencies>
</project>
